"""The manual is true: its commands run and print what it shows, it names every option, and its links lead somewhere.

In a fenced block, `RUN` is the latest run, `…` is output left out, and `# exits N` is a command's exit code.
A block with `title="NAME"` is a file that the commands after it need.
"""

import re
import shlex
from pathlib import Path

import click
import docx
import pytest
from click.testing import CliRunner

from tests.sample_pdfs import write_pdfs
from tests.support import ROOT
from tieout.cli import tieout
from tieout.contracts.settings import Settings
from tieout.ingest.locate import with_corpus
from tieout.web.app import create_app

DOCS = ROOT / "docs"
PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]}
MANUAL = "\n".join(PAGES.values())

BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```', re.MULTILINE)
COMMAND = re.compile(r"^(?:\$ )?tieout (.*)\n((?:(?!\$ tieout |tieout ).*\n)*)", re.MULTILINE)
NEEDS_A_SERVER = re.compile(r"^(serve|mcp|fetch)\b|--model|://")

STORIES = {
    "readme": [ROOT / "README.md"],
    "auditor": [DOCS / "auditor.md"],
    "domains": [DOCS / "domains.md", DOCS / "public-health.md"],
    "tour": [DOCS / "tour.md", DOCS / "reviewer.md", DOCS / "office.md", *sorted((DOCS / "reference").glob("*.md"))],
}
"""Pages whose commands follow one another in one folder."""

TRIAL = """\
PMID- 1
DP  - 2024 Mar
TI  - Text messages for smoking cessation: a randomized trial.
AB  - METHODS: We randomized 400 adult smokers to text messages or usual care. RESULTS: Smoking cessation was
      significantly higher with text messages than with usual care (RR 1.8, 95% CI 1.2 to 2.7).
PT  - Randomized Controlled Trial
JT  - Journal of Invented Trials
"""


def commands(group=tieout, path="tieout"):
    for name, command in group.commands.items():
        yield f"{path} {name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")


def options(command):
    return [one for one in command.params if isinstance(one, click.Option)]


def latest_run():
    runs = sorted(Path().glob("runs/*/run.json"), key=lambda path: path.stat().st_mtime_ns)
    return runs[-1].parent.name if runs else "RUN"


def parse(arguments, command=tieout):
    """Raises as the command line would on a wrong option or argument, and runs nothing."""
    while isinstance(command, click.Group) and arguments and arguments[0] in command.commands:
        command, arguments = command.commands[arguments[0]], arguments[1:]
    command.make_context(command.name, arguments)


def run(line, shown):
    arguments = shlex.split(line.replace("RUN", latest_run()), comments=True)
    done = CliRunner().invoke(tieout, arguments, standalone_mode=False, catch_exceptions=False)
    code = done.return_value or done.exit_code
    expected = re.search(r"# exits (\d)", line)
    assert code == (int(expected[1]) if expected else 0), f"{line}\n{done.output}"
    pieces = [" ".join(piece.split()) for piece in re.split("[\n…]", shown)]
    assert re.search(".*".join(map(re.escape, filter(None, pieces))), " ".join(done.stdout.split())), done.stdout


def sign_off_in_the_web_app():
    browser, address = create_app(with_corpus(Settings())).test_client(), f"/runs/{latest_run()}"
    assert "Read and review" in browser.get(address).text
    browser.post(f"{address}/review", data={"reviewer": "Reviewer", "claim": "c1", "decision": "accepted"})
    browser.post(f"{address}/sign-off", data={"reviewer": "Reviewer"})


def follow(page):
    for language, name, block in BLOCK.findall(PAGES[page]):
        if name:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(block, encoding="utf-8")
        for line, shown in COMMAND.findall(block):
            if (page.name, line) == ("tour.md", "serve"):
                sign_off_in_the_web_app()
            elif not NEEDS_A_SERVER.search(line):
                run(line, shown if language == "console" else "")


@pytest.mark.parametrize("story", STORIES)
def test_the_commands_run_and_print_what_is_shown(story):
    write_pdfs(Path("audits"))
    Path("pubmed.nbib").write_text(TRIAL, encoding="utf-8")
    for page in STORIES[story]:
        follow(page)
    assert latest_run() != "RUN"
    if story == "tour":
        assert "Signed off by Reviewer" in docx.Document("report.docx").element.xml


def test_every_page_with_commands_is_followed():
    followed = {page for pages in STORIES.values() for page in pages}
    assert not [page.name for page, text in PAGES.items() if COMMAND.search(text) and page not in followed]


def test_commands_that_need_a_server_or_a_model_parse():
    Path("audits").mkdir()
    lines = [line for *_, block in BLOCK.findall(MANUAL) for line, _ in COMMAND.findall(block)]
    unrun = list(filter(NEEDS_A_SERVER.search, lines))
    assert unrun
    for line in unrun:
        parse(shlex.split(line, comments=True))


def test_commands_and_options_named_in_sentences_exist():
    known = dict(commands())
    for words in map(str.split, re.findall(r"`(tieout [a-z][^`]*)`", MANUAL)):
        command = known.get(" ".join(words[:3])) or known[" ".join(words[:2])]
        taken = {"--help", *(name for one in options(command) for name in one.opts)}
        assert {word for word in words if word.startswith("--")} <= taken, words


def test_every_command_option_and_setting_is_in_the_manual():
    assert not [name for name, _ in commands() if name not in MANUAL and name != "tieout register list"]
    names = {max(one.opts, key=len) for _, command in commands() for one in options(command)}
    assert not [name for name in sorted(names) if not re.search(rf"{name}(?![\w-])", MANUAL)]
    assert not [name for name in Settings.model_fields if not re.search(name.replace("_", "[_-]"), MANUAL, re.I)]


def leads_somewhere(folder, link):
    name, _, anchor = link.partition("#")
    target = (folder / name).resolve()
    if not anchor:
        return target.exists()
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", PAGES.get(target, "")), re.MULTILINE)
    return anchor in {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\((?!http)([^)]+)\)", text)]
    whole = [(page, page.name + link if link.startswith("#") else link) for page, link in links]
    assert whole and not [(page.name, link) for page, link in whole if not leads_somewhere(page.parent, link)]


def test_every_page_that_the_code_names_exists():
    files = [path for folder in ("agent", "benchmarks", "prompts", "schema") for path in (ROOT / folder).rglob("*")]
    texts = [path.read_text(encoding="utf-8") for path in files if path.suffix in (".py", ".toml", ".html", ".jinja")]
    links = {link for text in texts for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text)}
    assert links and not [link for link in links if not leads_somewhere(ROOT, link)]


def test_the_readme_lists_every_page():
    assert not [
        page.name for page in DOCS.rglob("*.md") if page.relative_to(ROOT).as_posix() not in PAGES[ROOT / "README.md"]
    ]


def test_the_python_example_works(capsys):
    exec(re.search(r"```python\n(.*?)```", PAGES[DOCS / "reference" / "commands.md"], re.DOTALL)[1], {})
    assert " q0" in capsys.readouterr().out
