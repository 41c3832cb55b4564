"""`read_truth`: a truth that is read once and scored against many times, as in a training loop."""

from benchlint.benchmarks import BENCHMARKS
from benchlint.containers.base import Container
from benchlint.core.collector import collection_paused
from benchlint.core.options import Data, Settings
from benchlint.reading import identify
from benchlint.reading.references import References, Shelf, Truth


@collection_paused()
def read_truth(
    truth: Data, *, benchmark: str | None = None, concepts: Data | None = None, ids: Data | None = None
) -> Truth:
    """Read a truth for any number of calls to `score` and `compare`. `ids` names the rows of a matrix."""
    options = {"benchmark": benchmark, "concepts": concepts}
    loaded = Truth(truth, {name: value for name, value in options.items() if value is not None})
    settings, shelf = (
        Settings(benchmark=benchmark, truth=loaded, concepts=concepts, ids=ids),
        Shelf(shows_questions=True),
    )
    signs = identify.signs_of_references(shelf.clues(settings))
    if concepts is not None or not isinstance(shelf.contents(loaded, "truth")[0], Container):
        signs.append(identify.Sign("the truth", [it for it in BENCHMARKS.values() if it.is_matrix]))
    # If nothing tells its benchmark, the first run will, and it is read then.
    if benchmark or signs:
        chosen = identify.choose(signs, settings)
        identify.refuse_options(identify.foreign_options(settings, [chosen]), settings, f"{chosen.title} runs")
        References(chosen, settings, shelf).read(loaded, "truth")
    return loaded
