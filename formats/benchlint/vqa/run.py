"""The typed VQA run."""

from benchlint.core.runs import Run
from benchlint.vqa.schema import Result


class VqaRun(Run[int, str]):
    """Question ids with their answers."""

    @property
    def answers(self) -> list[str]:
        return self.predictions

    def records(self) -> list[Result]:
        return [{"question_id": key, "answer": text} for key, text in zip(self.ids, self.answers, strict=True)]
