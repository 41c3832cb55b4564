"""The changes that `convert` makes to a VQA run on request."""

from benchlint.core.errors import UsageError
from benchlint.core.options import Data, Job
from benchlint.core.wording import counted, listed
from benchlint.vqa.references import has_choices, read_questions
from benchlint.vqa.run import VqaRun
from benchlint.vqa.style import restyled, without_tokens


def tidied(run: VqaRun, job: Job) -> VqaRun:
    if has_choices(job):
        raise UsageError("--tidy would change answers that must be verbatim among the choices")
    mended = {text: new for text in set(run.answers) if (new := restyled(without_tokens(text))) != text}
    job.note(f"tidied {counted(sum(map(mended.__contains__, run.answers)), 'answer')}")
    return VqaRun(run.ids, list(map(mended.get, run.answers, run.answers)))


def padded(run: VqaRun, all_questions: Data, job: Job) -> VqaRun:
    if job.options.get("questions") is None and not job.options.get("split"):
        raise UsageError("--pad would hide a lost shard: say with --questions or --split what must be answered")
    source, wanted = job.load(all_questions, read_questions).expected
    if strangers := [key for key in run.ids if key not in wanted]:
        raise UsageError(f"cannot pad: {source} lacks {counted(len(strangers), 'id')} of the run: {listed(strangers)}")
    answered = set(run.ids)
    added = [key for key in wanted if key not in answered]
    empty = f" ({count:,} of them empty already)" if (count := run.answers.count("")) else ""
    job.note(f'{len(run):,} answered{empty}, {len(added):,} padded with ""; the padded part scores 0')
    return VqaRun(run.ids + added, run.answers + [""] * len(added))
