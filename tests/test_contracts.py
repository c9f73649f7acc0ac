from tests.support import ROOT
from tieout.contracts.schemas import schemas


def test_the_published_schemas_are_those_of_the_models():
    published = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "contracts").glob("*.json")}
    assert published == schemas(), "run `make contracts`"
