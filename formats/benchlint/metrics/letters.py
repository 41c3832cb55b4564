"""`standard`, the reader that finds the option which an answer chooses, and never guesses.

Each cue is judged by a bounded stretch of the text around it, which keeps the time linear.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from benchlint.metrics import phrases
from benchlint.metrics.phrases import BOX
from benchlint.rules.wrappers import is_cut_off, reply, without_tokens
from benchlint.schema.options import LETTERS_WITHOUT_OPTIONS, by_letter

AHEAD = 400
BEHIND = 60
SHORTEST_ENDINGS = (8, 150)
MOST_CUES = 100
MOST_WORDS_WITHOUT_A_STOP = 8

_compiled = cache(re.compile)  # on first use, which a run of bare letters never reaches
_POSITIONS = {form.format(letter): at for at, letter in enumerate(ascii_uppercase) for form in ("{}", "{}.", "({})")}
_OPENERS = f" \t\n:#•✅{BOX}([{{\"'“‘«「【《"
_CLOSERS = " \t\n.,;:!。)]}>\"'”’»」】》"
_NOUN = r"(?i:(?:the |la |die |l')?(?:option|choice|opción)\b|选项|選項)"
_LABEL = (
    rf"(?:[{re.escape(_OPENERS)}<>]|- )*+"
    rf"(?:(?P<noun>{_NOUN})[ :(\[{{\"']*+|(?:the letter|letter|l?a letra|la) [\"'(]?)?"
    r"(?P<letter>[A-Za-z])(?![A-Za-z0-9À-ɏ_^°]|['’-][A-Za-z0-9]|\.[a-z]\.)"
)
_MENTION = r"(?<![A-Za-z0-9°])(?:(?:[Oo]ption|[Cc]hoice) \(?|选项|\()?[A-Z](?![A-Za-z0-9])"
_SENTENCE_END = r"(?<=[.!?]) |(?<=。)(?=.)|\n"
# A base model may answer in a line, and go on to questions of its own.
_BEFORE_OWN_TURN = r"\s*+((?:Answer:|The answer is|\(?[A-Z][.)]).*+)\s++(?:Question|Q|USER|User|Human):"
_LATEX = r"\\(?:text[a-z]*+|math[a-z]*+|[()\[\] ,;]|(?=[%$]))"


class _Claim(NamedTuple):
    """An option that the text names at some place."""

    letter: str | None
    """None if it names several, or one that does not exist."""
    start: int
    end: int
    is_firm: bool = False
    """It is unmistakably an option: `B. cat`, `(B)` or `option B`."""


def read_letter(answer: str, options: Sequence[str]) -> str | None:
    """The capital of the option that is chosen, or None if the answer is unread."""
    known = options or LETTERS_WITHOUT_OPTIONS
    at = _POSITIONS.get(answer[:2] if answer[1:3] == ". " else answer, len(known))
    if at < len(known) and known[at] and answer[3:] in ("", known[at]):  # most answers are `B` or `B. its text`
        return ascii_uppercase[at]
    return _letter_in_words(answer, tuple(options))


@lru_cache(maxsize=2**12)  # the settings of one model give many of the same answers
def _letter_in_words(answer: str, options: tuple[str, ...]) -> str | None:
    text, choices = reply(answer), _without_labels(by_letter(options))
    if first_line := _compiled(_BEFORE_OWN_TURN).match(text):
        text = first_line[1]
    # Most reasoning ends in its answer, which spares reading the rest.
    for least in SHORTEST_ENDINGS:
        start = max(text.rfind("\n", 0, -least), text.rfind(". ", 0, -least))
        if start > AHEAD and (letter := _Reader(text[start:], choices).closing_letter()):
            return letter
    return _Reader(text, choices).letter()


def _without_labels(choices: dict[str, str]) -> dict[str, str]:
    """Some data sets begin every option with its letter."""
    bare = {}
    for letter, text in choices.items():
        label = _compiled(r"\(?([A-Z])[.):] +(?=\S)").match(text)
        if not label or label[1] != letter:
            return choices
        bare[letter] = text[label.end() :]
    return bare


def seems_cut_off(answer: str) -> bool:
    """Reasoning that never closes, or a long text that stops within a sentence."""
    return is_cut_off(without_tokens(answer)) or _breaks_off(_plain(reply(answer)))


def _breaks_off(text: str) -> bool:
    is_long = len(text) > AHEAD or len(text.split()) > MOST_WORDS_WITHOUT_A_STOP
    return is_long and not _compiled(r"""(?:(?<!\n\d)[.!?。]|[)\]}>"'”]|\b[B-HJ])$""").search(text[-3:])


def _plain(text: str) -> str:
    """Without Markdown, LaTeX and full-width forms."""
    text = unicodedata.normalize("NFKC", text)
    if "\\" in text:
        text = _compiled(_LATEX).sub("", text.replace("\\boxed", BOX))
    for mark in "*`$\r":
        text = text.replace(mark, "")
    return text.replace("__", "").replace("İ", "I").strip().strip("_")  # İ alone grows when it is lowered


def _core(text: str) -> str:
    return text.lstrip(_OPENERS).rstrip(_CLOSERS)


def _begins_with(text: str, words: str, start: int = 0) -> bool:
    """As whole words, or a whole number."""
    return text.startswith(words, start) and not _compiled(r"[a-z0-9]|[.,/:-]\d").match(text, start + len(words))


def _contains(text: str, words: str) -> bool:
    starts = _compiled(r"(?<![a-z0-9.-])(?<!\d[,/:])\S").finditer(text)
    return words in text and any(_begins_with(text, words, start.start()) for start in starts)


class _Reader:
    def __init__(self, text: str, options: dict[str, str]) -> None:
        self.text = _plain(text)
        self.small = self.text.lower()
        self.options = options

    @cached_property
    def texts(self) -> dict[str, str]:
        """The options' texts as they are compared."""
        texts = {letter: core for letter, text in self.options.items() if (core := _core(_plain(text)).lower())}
        if ".0" in self.text:
            return texts
        # In a column of numbers, pandas writes 40 as 40.0.
        return {letter: _compiled(r"^(-?\d+)\.0$").sub(r"\1", text) for letter, text in texts.items()}

    def letter(self) -> str | None:
        if len(self.text) <= AHEAD and (whole := self._whole(self.text)):
            return whole
        stated = self._last_stated()
        first = stated or self._labelled(0)
        if retractions := list(_compiled(phrases.RETRACTS).finditer(self.small, first.end if first else 0)):
            return _Reader(self.text[retractions[-1].end() :].lstrip(" ,.:!-—"), self.options)._implied()
        if stated:
            return self._unless_withdrawn(stated)
        return self._implied() or self._described()

    def closing_letter(self) -> str | None:
        stated = self._last_stated()
        return stated.letter if stated and self._is_end(stated) else None

    def _follows(self, phrase: str, place: int) -> re.Match[str] | None:
        return _compiled(phrase).match(self.small, place, place + AHEAD)

    def _precedes(self, phrase: str, place: int) -> bool:
        """On the same line."""
        before = self.small[max(place - BEHIND, 0) : place].rpartition("\n")[2]
        return bool(_compiled(phrase).search(before))

    def _is_end(self, claim: _Claim) -> bool:
        return not self.text[claim.end : claim.end + BEHIND].strip(_CLOSERS)

    def _whole(self, text: str) -> str | None:
        """A capital alone, else an option's whole text, else a small letter alone."""
        core = _core(text)
        if core in self.options:
            return core
        if letters := [letter for letter, known in self.texts.items() if known == core.lower()]:
            return letters[0] if len(letters) == 1 else None
        return core.upper() if core.isascii() and core.upper() in self.options else None

    def _labelled(self, start: int) -> _Claim | None:
        """A letter, with its option's text if that follows."""
        label = _compiled(_LABEL).match(self.text, start, start + AHEAD)
        if not label:
            return None
        letter, end = label["letter"].upper(), label.end()
        after = self.small[end : end + AHEAD].partition("\n")[0]
        is_firm = bool(label["noun"]) or after.startswith(")")
        words = after.lstrip(" .,)]}>–—").removeprefix("- ").lstrip(_OPENERS)
        if label["letter"].islower() and not is_firm and not (after.startswith(".") and self._quotes(words, letter)):
            return None
        is_article = letter in "AI" and not is_firm and after == f" {words}" and words.isascii()
        if words and self._quotes(words, letter) and not is_article:
            end, is_firm = end + len(after) - len(words) + len(self.texts[letter]), True
        elif not is_firm and self._follows(phrases.MAKES_A_WORD, end):
            return None
        is_single = letter in self.options and not self._is_joined(letter, end)
        return _Claim(letter if is_single else None, start, end, is_firm)

    def _quotes(self, words: str, letter: str) -> bool:
        """Another option may begin with the same words, and go on."""
        if letter not in self.texts or not _begins_with(words, self.texts[letter]):
            return False
        return _core(words) == self.texts[letter] or _core(words) not in self.texts.values()

    def _is_joined(self, letter: str, end: int) -> bool:
        link = self._follows(phrases.JOINS, end)
        other = link and _compiled(_LABEL).match(self.text, link.end(), link.end() + AHEAD)
        if not link or not other or other["letter"] == letter or other["letter"] not in self.options:
            return False
        if link[0].endswith(". ") and self._follows(r"\)? [a-z]", other.end()):  # a new sentence
            return False
        is_word = other["letter"] in "AI" and self._follows(phrases.MAKES_A_WORD, other.end())
        return not is_word and not self._follows(phrases.REJECTS, other.end())

    def _is_meant(self, claim: _Claim, cue: int) -> bool:
        """It is not supposed, denied or asked."""
        is_denied = self._follows(phrases.REJECTS, claim.end) or self._follows(phrases.LEAVES_OPEN, claim.end)
        return not is_denied and not self._precedes(phrases.DOUBTS, cue)

    def _last_stated(self) -> _Claim | None:
        for cue in reversed(list(_compiled(phrases.STATES).finditer(self.small))[-MOST_CUES:]):
            if (claim := self._named(cue.end())) and self._is_meant(claim, cue.start()):
                return claim
        return None

    def _named(self, start: int) -> _Claim | None:
        """The option that comes next, by its letter or by its whole text."""
        labelled = self._labelled(start)
        if labelled and labelled.letter and (labelled.is_firm or self._is_end(labelled)):
            return labelled
        ahead = self.text[start : start + AHEAD]
        line = ahead.lstrip(" \n:").partition("\n")[0]
        if line in ("a", "i") and self._precedes(" is$", start):  # it breaks off at an article
            return None
        for words in (line, _compiled(_SENTENCE_END + r'|\}|",').split(line, maxsplit=1)[0]):
            if not (labelled and _core(words) in self.options) and (letter := self._whole(words)):
                return _Claim(letter, start, start + ahead.find(words) + len(words))
        return labelled

    def _mentions(self, start: int = 0) -> list[_Claim]:
        claims: list[_Claim] = []
        for mention in _compiled(_MENTION).finditer(self.text, start):
            is_quoted = claims and mention.start() < claims[-1].end  # as the A in "B. sample A"
            if not is_quoted and (claim := self._labelled(mention.start())):
                claims.append(claim)
        return claims

    def _unless_withdrawn(self, claim: _Claim) -> str | None:
        """Later words may reject the option, or favour another."""
        for later in self._mentions(claim.end):
            if later.letter == claim.letter:
                if self._follows(phrases.REJECTS, later.end):
                    return None
            elif self._is_favoured(later) and not self._precedes(phrases.IMAGINES, later.start):
                return None
        return None if _compiled(phrases.GIVES_UP).search(self.small, claim.end) else claim.letter

    def _implied(self) -> str | None:
        """With no answer stated, the weaker signs must all agree."""
        mentions = self._mentions()
        items = [claim for claim in mentions if claim.is_firm or self._is_item(claim)]
        claims = [*self._leading(items), *filter(self._is_favoured, mentions)]
        if mentions and self._stands_last(mentions[-1], items):
            claims.append(mentions[-1])
        if not claims and not _breaks_off(self.text) and any(map(self._is_offered, items)):
            claims = items if all(self._is_meant(item, item.start) for item in items) else []
        if len({claim.letter for claim in claims}) != 1 or any(map(self._is_muddled, claims)):
            return None
        return self._unless_withdrawn(claims[0])

    def _is_muddled(self, claim: _Claim) -> bool:
        """The label of one option, with the text of another."""
        after = self.small[claim.end : claim.end + AHEAD].partition("\n")[0]
        return _core(after.lstrip(".)")) in self.texts.values()

    def _is_item(self, claim: _Claim) -> bool:
        return bool(self._follows("[.:]", claim.end)) and self._precedes(r"^[\W\d]*$", claim.start)

    def _leading(self, items: list[_Claim]) -> list[_Claim]:
        """Unless it only begins a walk through the options."""
        first = self._labelled(0)
        if not first or not self._follows(r"[)\]}>.:,\n]| [-–—(]| (?:because|since|as)\b|$", first.end):
            return []
        if self.text.startswith("A:") and not first.is_firm:  # it may stand for "Answer:"
            return []
        is_walk = any(item.letter != first.letter for item in items if item.start >= first.end)
        stands_apart = self._follows(r"[)\]}.]* *\n\s*+(?!\W{0,3}(?:option )?[a-z](?:[.):]|$))", first.end)
        return [first] if self._is_meant(first, 0) and (stands_apart or not is_walk) else []

    def _is_favoured(self, claim: _Claim) -> bool:
        """As in "B is correct", but not "Sample B is correct"; or as in a closing "so it is B"."""
        if self._follows(phrases.APPROVES, claim.end):
            is_subject = claim.is_firm or self._precedes(phrases.BEGINS_CLAUSE, claim.start)
            return is_subject and self._is_meant(claim, claim.start)
        return self._is_end(claim) and self._is_led_to(claim)

    def _is_led_to(self, claim: _Claim) -> bool:
        if not claim.is_firm and any(len(text) == 1 and text.isalpha() for text in self.texts.values()):
            return False  # it may be a label in the diagram, as the options are
        start = max(claim.start - BEHIND, 0)
        lead = start + len(self.small[start : claim.start].rstrip(_OPENERS))
        cues = phrases.LEADS_TO_OPTION if claim.is_firm else phrases.LEADS_TO
        return self._precedes(cues, lead) and self._is_meant(claim, lead)

    def _is_offered(self, claim: _Claim) -> bool:
        """More than a passing "option B", or the first line of a list that breaks off."""
        if self._is_end(claim) and self.text.endswith("\n", 0, claim.start):
            return False
        text = self.texts.get(claim.letter or "")
        is_quoted = (text and self.small.endswith(text, 0, claim.end)) or self._follows(r"\)", claim.end)
        return claim.is_firm and bool(is_quoted or self._is_led_to(claim))

    def _stands_last(self, claim: _Claim, items: list[_Claim]) -> bool:
        """It is the whole last sentence, and no part of a list."""
        before = self.small[: claim.start]
        is_apart = _compiled(r"(?:[.!?] |[。\n])[ #>✅]*$").search(before[-BEHIND:])
        if not is_apart or not self._is_end(claim) or before.rstrip().endswith(":"):
            return False
        return not claim.is_firm or all(item.letter == claim.letter for item in items)

    def _described(self) -> str | None:
        """The only option whose text is in a single sentence, or in a closing one that draws the conclusion."""
        if self.small.startswith(("yes,", "no,")):
            return self._whole(self.small.partition(",")[0])
        *earlier, sentence = _compiled(_SENTENCE_END).split(self.small[-AHEAD:])
        if (earlier or len(self.text) > AHEAD) and not _compiled(phrases.CONCLUDES).match(sentence):
            return None
        found = {letter: text for letter, text in self.texts.items() if _contains(sentence, text)}
        found = {letter: text for letter, text in found.items() if text != "a" or " A" in self.text}
        mentions = self._mentions(len(self.text) - len(sentence))
        if not found or any(claim.is_firm or self._is_item(claim) for claim in mentions):
            return None
        letter = max(found, key=lambda letter: len(found[letter]))
        words = found.pop(letter)
        before, _, after = sentence.rpartition(words)
        if words in ("i", "no") or words.upper() in self.options or words in found.values():
            return None
        is_predicate = _compiled(r"\b(?:is|are|be) (?:the |an? )?$").search(before)
        if (earlier or _breaks_off(self.text)) and not is_predicate:
            return None
        rest = f"{before} {after}"
        has_rival = any(_contains(rest, text) for text in found.values())
        return None if has_rival or _compiled(phrases.HEDGES).search(rest) else letter
