"""Which sentence states a study's main result: one on all who took part, and on what it set out to measure."""

from collections import Counter
from collections.abc import Sequence

from tieout.contracts.register import Statement
from tieout.domain.folder import Domain
from tieout.domain.studies import signs
from tieout.domain.weights import Classifier
from tieout.text.cues import words_of
from tieout.text.statistics import statistics
from tieout.text.stems import stems

_SURE = 0.5
"""Where no sentence is this likely, the study is left with no main result."""
_NO_RESULT = 0.35


def sort_results(
    title: str, statements: Sequence[Statement], texts: Sequence[str], domain: Domain
) -> tuple[int | None, set[int]]:
    """The place of the main result, and those of the sentences that only tell of enrollment, methods or one patient."""
    model = domain.weights("main_result", Classifier)
    likely = {place: model.probabilities(one) for place, one in candidates(title, statements, texts, domain).items()}
    sure = [place for place in likely if likely[place]["main"] >= _SURE]
    main = max(sure, key=lambda place: likely[place]["main"], default=None)
    return main, {place for place in likely if likely[place]["none"] >= _NO_RESULT and place != main}


def candidates(
    title: str, statements: Sequence[Statement], texts: Sequence[str], domain: Domain
) -> dict[int, dict[str, float]]:
    """The features of each result, by its place."""
    said = [signs(text, domain) for text in texts]
    held = [{stem for stem in stems(text) if not stem[0].isdigit()} for text in texts]
    results = [place for place, one in enumerate(statements) if one.element == "result"]
    others = [place for place in range(len(texts)) if place not in results]
    conclusions = [place for place in others if statements[place].element == "conclusion"]
    echoed = {
        "title": set(stems(title)),
        "conclusion": held[conclusions[0]] if conclusions else set(),
        "primary outcome": {stem for place in others if "primary" in said[place] for stem in held[place]},
        "aim": {stem for place in others if "aim" in said[place] for stem in held[place]},
    }
    found: dict[int, dict[str, float]] = {}
    kind = "arms" if any(one & {"allocates", "control", "treated"} for one in said) else "no arms"
    announced = next((place for place, one in enumerate(said) if "own_study" in one), 0)
    earlier: Counter[str] = Counter()
    for rank, place in enumerate(results):
        text, words = texts[place], words_of(texts[place]).words
        names = {f"sign {name}" for name in said[place]} | {f"has {one.kind}" for one in statistics(text)}
        names |= {f"opens {word}" for word in words[1:2]} | {f"word {word}" for word in words[1:]}
        names |= {
            f"rank {min(rank, 4)}",
            f"length {min(len(words) // 12, 4)}",
            f"percentages {min(text.count('%'), 2)}",
        }
        names |= {"before the study is named"} if place < announced and statements[place].confidence < 1 else set()
        compares = statistics(text) or said[place] & {"significant", "no_difference", "versus", "up", "down"}
        for form, holds in (
            ("comparison", compares),
            ("percentage", "%" in text),
            ("no figure", not any(map(str.isdigit, text))),
        ):
            if holds:
                names.add(f"{kind}, {form} {min(earlier[form], 2)}")
                earlier[form] += "baseline" not in said[place]
        found[place] = dict.fromkeys(names, 1.0) | {
            "among few": 2 / len(results),
            "doubt": 4 * (1 - statements[place].confidence),
        }
    for name, wanted in echoed.items():
        counts = {place: len(wanted & held[place]) for place in results}
        for place in results if any(counts.values()) else ():
            found[place][f"echoes {name}"] = 2 * counts[place] / max(counts.values())
    return found
