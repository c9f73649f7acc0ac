"""Templates of prompts and pages, in a domain's words. What is filled into them is never touched."""

from collections.abc import Iterator

from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

from tieout.domain.folder import Domain


def rewording(domain: Domain) -> type[Extension]:
    class Rewording(Extension):
        def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
            for token in stream:
                # One word in lower case, within a tag, is a key and not for the reader.
                is_prose = token.type == "string" and (" " in token.value or not token.value.islower())
                is_shown = token.type == "data" or is_prose
                yield token._replace(value=domain.reworded(token.value)) if is_shown else token

    return Rewording
