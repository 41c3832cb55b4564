"""The turns of phrase by which an answer chooses an option, or does not. All are patterns for small letters."""

BOX = "⟦"
"""Stands for LaTeX's `\\boxed`."""

_FINE = r"(?:correct|right|best|better|final|closest|appropriate|suitable|accurate|likely|plausible|matching|selected)"
_KIND = r"(?:option|choice|letter|match|statement|response|selection|one|fit|guess|description)"
_ANSWER = (
    r"(?:final_|correct_)?answer|ans|respuesta|resposta|réponse|risposta|antwort|antwoord|jawaban(?:nya)?|cevap"
    r"|odpowiedź|ответ|đáp án(?: đúng)?|उत्तर|الإجابة"
)
_SURELY = r"(?: (?:[a-z]{3,12}ly|therefore|thus|then|still|indeed|most|also|now))"
_IS = rf"{_SURELY}?(?: is|['’]s| (?:would|should|must|will|has to|seems to|appears to) be| remains){_SURELY}{{0,2}}\b"
_ABOUT = r"(?:,? (?:to|for|from|among|here|that|which|in|based|of|\w{2,12}ing)\b[^.:\n]{0,120}?)?"
_SIGN = r"""["']? ?(?:[:=→>]|[-–—](?= )|(?=[\n(\[]))"""
_WILL = rf"(?:i|we)(?:['’](?:d|ll|m)| would| will| am)?{_SURELY}?"

# Before an option.
STATES = (
    rf"{BOX}(?<!\}} or .)(?<!\}} and .)(?<!\}}, .)"
    r"|(?:答案|正确的?选项|正確的?選項|正解|答え|回答|정답|答)(?:应该|應該|应|就)?[是为為选は은]?"
    r"|(?:故|应|應|我|以|此|该)[选選][择擇]?"
    rf"|\b(?:(?:(?:{_ANSWER})(?: {_KIND}| corr\w++)?|{_FINE} {_KIND}|my (?:{_KIND}|pick))"
    rf"(?:{_ABOUT}{_IS}|{_SIGN}| (?:es|é|est|è|ist|lautet|adalah|là|to)\b)"
    rf"""|(?<![^\n"<])(?:{_KIND}|prediction|label|solution|result|correct)"?[:>]"""
    rf"|{_WILL} (?:going to )?(?:choose|pick|select|prefer|say|answer|go(?:ing)? with|go for)\b)"
)
LEADS_TO = (
    rf"(?:{_IS}|\b(?:so|thus|therefore|hence|think|believe|probably|choose|pick|select|leaves|with|no(?=,))"
    r"|[是为选→]|=>),?$"
)
LEADS_TO_OPTION = rf"{LEADS_TO}|\b(?:(?<!options )(?<!choices )are|matches|to|by|in|(?:choose|pick|select) [^.]*)$"
"""Enough before `option B` or `B. cat`, but not before a bare letter."""
IMAGINES = r"\b(?:if|otherwise|had|were)\b[^.]*$"
BEGINS_CLAUSE = r"(?:^|\W |[,。]|\b(?:so|that|think|believe|only|but|and|thus|therefore|hence) )$"
DOUBTS = (
    r"(?:\b(?:if|whether|unless|suppos\w++|assum\w++|doubt|not|never|cannot|neither|nor|wrong|incorrect|except|unlike"
    r"|(?:rather|other) than|instead of|rul\w++ out|elimina\w++|exclud\w++|tempt\w++|might|may|could|least"
    r"|at first|initial\w*+|previous\w*+)\b|n['’]t\b|不|如果|排除)(?: ?[^\s,.;:!?]++){0,4} ?$"
    r"""|\b(?:example|e\.g\.|format|such as)[ ,:"']{0,4}(?:the )?$"""
)

# After an option.
APPROVES = (
    rf"[).]?(?:(?:{_IS}| seems| looks)(?: the| my| our)?(?: most| more| only)? (?:{_FINE}|answer)\b"
    r"| (?:best \w+s|(?:fits|matches) best)\b|(?: [-–—]|:)? (?:correct|right)\b(?! \w)"
    r"| \(correct\)| ?[✓✔✅]|(?:选项)?是?正确)"
    r"(?![^.\n]{0,40}\?| (?:only )?if\b)"
)
REJECTS = (
    r"[^\w\n]{0,4}(?:(?:is|seems|would be|was) (?:\w{3,12}ly |also |the )?"
    r"(?:not|wrong|incorrect|false|unlikely|ruled out)\b"
    r"|(?:is|does|can|could|would)(?:n?['’]t| ?not)\b|can be (?:ruled out|eliminated|excluded)"
    r"|(?:incorrect|wrong)\b(?! \w)|[✗✘❌]|(?:选项)?是?(?:不正确|错|不对))"
)
LEAVES_OPEN = r"[)}]?(?:\?| (?:only )?if\b)"
JOINS = (
    r"""[)\]}"'.]{0,3}(?:[ ,/&+、;(]|\b(?:and|or|but|also|maybe|possibly|perhaps|to|vs|y|o|ou|et|und|oder)\b"""
    r"|[或和与者]){1,10}+|\.? *+\n(?=\W{0,3}[a-z](?:[.):]|\n|$))"
)
"""Stands between two letters that are both given, in a sentence or as lines of a list."""
MAKES_A_WORD = (
    r" (?!(?:is|was|and|or|because|since|as|but|which|for|with|based|given|due|here|then|seems|looks|fits|matches"
    r"|best|would|should|must|does|doesn|isn|can|cannot|in|on|if|after|according)\b)[a-z0-9=+<>]"
)
"""As in "A cat", "I see" or "B cells"."""

# Anywhere.
RETRACTS = (
    r"\b(?:wait(?! (?:for|until|at|to|in|time)\b)\b|hmm++|oops|actually,|on (?:a )?second (?:thought|look)|correction:"
    r"|scratch that|i (?:was|am) wrong|i mis[a-z]++|i meant?\b|my mistake|i made an? (?:mistake|error)|reconsider\w*+"
    r"|(?:that|this)(?: is|['’]s) (?:wrong|incorrect|not (?:right|correct))|or rather|hold on,"
    r"|(?<=\s)no, (?=it|the answer|sorry))|等等,|不对,|更正"
)
GIVES_UP = (
    r"\b(?:none of the(?:se)? (?:given |provided |listed |above )?(?:options|choices|answers)|not (?:listed|among)"
    r"|no (?:correct|valid) (?:answer|option)|(?:cannot|can['’]t|unable to) (?:decide|choose)|final answer(?::| is))"
)
"""Undoes an earlier answer. A later final answer that named an option would have been read in its place."""
HEDGES = (
    r"\?|n['’]t\b|\b(?:not|no|none|never|cannot|neither|nor|without|except|unable|sorry|unclear|(?:hard|difficult) to"
    r"|impossible|whether|either|or|but|than|may|might|could|let|(?:i|we) (?:first|need|will)|please|determine|step)\b"
    r"|[不没无]"
)
"""A sentence with one of these may name an option without choosing it."""
CONCLUDES = r"\W{0,4}(?:so|thus|therefore|hence|in conclusion)\b"
