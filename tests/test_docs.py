import re
import shlex
import shutil
from pathlib import Path

import click

from tests.support import ROOT, cli
from tieout.cli import tieout
from tieout.contracts.settings import Settings

PAGES = {path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(PAGES.values())


def commands(group):
    for command in group.commands.values():
        yield command
        if isinstance(command, click.Group):
            yield from commands(command)


def test_every_command_option_and_setting_is_in_the_manual():
    assert not [name for name in tieout.commands if f"tieout {name}" not in MANUAL]
    options = {
        max(parameter.opts, key=len)
        for command in commands(tieout)
        for parameter in command.params
        if isinstance(parameter, click.Option)
    }
    assert not [name for name in sorted(options) if name not in MANUAL]
    assert not [name for name in Settings.model_fields if not re.search(name.replace("_", "[_-]"), MANUAL)]


def test_every_link_leads_somewhere():
    links = [(path, link) for path, text in PAGES.items() for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)]
    assert len(links) > 20 and not [(path.name, link) for path, link in links if not (path.parent / link).exists()]


def test_the_readmes_commands_work():
    Path("audits").mkdir()
    shutil.copy(ROOT / "corpus" / "sample.jsonl", "audits")
    lines = re.findall(r"^tieout (?!serve)(.*)", PAGES[ROOT / "README.md"], re.MULTILINE)
    assert len(lines) == 5
    for line in lines:
        done = cli(*shlex.split(line.replace("RUN", str(next(Path().glob("runs/*"), ""))), comments=True))
        assert done.returncode == 0, line + done.stderr


def test_the_readme_opens_with_what_the_commands_print():
    shown = re.search(r"```console\n(.*?)```", PAGES[ROOT / "README.md"], re.DOTALL)[1]
    for command, output in re.findall(r"^\$ tieout (.*)\n([^$].*(?:\n(?!\$ ).*)*)", shown, re.MULTILINE):
        done = cli(*shlex.split(command.replace("RUN", str(next(Path().glob("runs/*"), "")))))
        printed = " ".join(done.stdout.split())
        assert not [piece for piece in re.split(r"\n|…", output) if " ".join(piece.split()) not in printed]


def test_the_python_example_works(capsys):
    exec(re.search(r"```python\n(.*?)```", PAGES[ROOT / "docs" / "api.md"], re.DOTALL)[1], {})
    assert " q0" in capsys.readouterr().out
