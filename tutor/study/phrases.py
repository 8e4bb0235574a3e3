"""What a chat message asks of the study skill. Each pattern must match a whole message."""

import re

from tutor.study.follow_ups import CODE, EXAMPLE, SIMPLER

_THIS = r"(?:it|this|that)"
_LOST = rf"i (?:still )?(?:don t|dont|do not) (?:understand|get it)(?: {_THIS})?"
_SIMPLER = (
    rf"simpl(?:e|er|y|ify)|easier|plain(?:er|ly)?|eli5|like i (?:m|am) (?:5|five|a beginner)|dumb {_THIS} down|{_LOST}"
    r"|confus(?:ed|ing)|lost|too (?:complicated|technical|hard|dense)|less (?:technical|jargon)|over my head"
)
_AROUND_SIMPLER = (
    "explain|say|put|make|rephrase|that is|this is|it|this|that|again|s|went|i|m|im|am|still|a|an|bit|little|even|more"
    "|in|with|to me|words|terms|english|language|way|version|explanation|can you|could you|please"
)
_LOG = r"my (?:look(?:ed)?[ -]?up )?log"
_SHOW = r"(?:(?:show|give|open|see|view|what s|what is|whats|what are)(?: me| in)? |(?:can|could) i (?:see|have|get) )?"
_OPENERS = (
    r"^(?:(?:ok|okay|now|and|so|then|yes|hi|hey|please|pls|let me|let'?s|i want to"
    r"|(?:can|could|would|will) (?:you|u))\b[\s,]*)*"
)

# Such as "quiz me", "give me 5 questions on S7", "test me on LoRA, 3 cards" or "Step 5 from memory".
START = re.compile(
    _OPENERS
    + r"(?:(?:quiz|test) me|(?:(?:start|give me|i want|let'?s do|do|take) )?(?:an?|another|the) quiz|(?:start )?quiz"
    r"|(?:ask|give) me (?:some|a few|(?P<asked>\d{1,3})) questions)(?: again| now)?"
    r"(?: with (?P<before>\d{1,3}) (?:questions?|cards?))?"
    r"(?: (?:on|about|over|from(?! memory)|(?=from memory|s\d|step ))\s?(?P<topic>.{1,200}?))?"
    r"(?:,? (?:with )?(?P<after>\d{1,3}) (?:questions?|cards?))?(?:,? please)?[.!?]*"
    rf"|{_OPENERS}(?:do |try |answer )?(?:the )?(?P<prompts>step (?:5|five))(?: questions| prompts)?"
    r" from memory[.!]*",
    re.I,
)
THIS = re.compile(rf"{_THIS}(?: topic| section| one)?", re.I)
EDIT_LOG = re.compile(rf"(?:please )?(add|remove|delete) `?(.+?)`? (?:to|from) (?:{_LOG}|the looked.up log)[.!]*", re.I)

# The rest match `plain_words`: lower case, with a space for each apostrophe.
REVIEW = re.compile(r"(?:start )?(?:my )?(?:review|revise)(?: my (?:cards|weak spots|mistakes)| what i missed)?")
PROGRESS = re.compile(
    rf"{_SHOW}my progress|progress|how am i doing"
    r"|what (?:should i|do i|to) (?:study|review|revise)(?: next| now| today)?|what(?: s| is|s) due(?: today)?"
)
SHOW_LOG = re.compile(
    rf"(?!what are)(?:{_SHOW}|(?:export|download) )(?:{_LOG}|my weak spots)(?: and (?:my )?weak spots)?"
    r"(?: for (?:the|my) readme)?"
    r"|(?:what|which functions) (?:have i looked|did i look) up(?: so far| today)?"
    r"|(?:show (?:me )?|export |download )what i still find hard|what do i still find hard"
    r"|export(?: (?:the )?(?:looked up log|log|weak spots|that|it))?(?: as what i still find hard)?"
    r"|what did i (?:miss|get wrong)(?: yesterday| last time| today)?"
)
DEEPER = {
    # One of those cues, in a message of nothing but cues and the words around them.
    SIMPLER: re.compile(rf"(?=.*\b(?:{_SIMPLER})\b)(?:(?:{_SIMPLER}|{_AROUND_SIMPLER})(?: |$))++"),
    EXAMPLE: re.compile(
        rf"(?:{_SHOW}|is there |got |with |for )(?:an? |another |one more |any )?"
        rf"(?:worked |concrete )?example(?: of {_THIS})?"
    ),
    CODE: re.compile(rf"(?:{_SHOW}|is there |in )(?:the |some |any )?code(?: for {_THIS})?"),
}
CONTROLS = {
    "hint": re.compile(r"(?:give me |i need |can i (?:have|get) )?(?:an? |another )?(?:hint|clue)|" + _LOST),
    "reveal": re.compile(
        r"(?:i give up |i don ?t know )?(?:(?:show|tell|give)(?: me)? |what(?: s| is|s) |reveal )the (?:answer|key)"
        r"|i give up|tell me|(?:i ?a?m )?not sure|i (?:forgot|forget|can ?t remember|don ?t remember)"
    ),
    "skip": re.compile(rf"(?:skip|next)(?: {_THIS})?(?: one| question| card)?"),
    "stop": re.compile(
        r"(?:stop|end|quit|exit|cancel|finish)(?: the| this)?(?: quiz| quizzing(?: me)?)?(?: now)?"
        r"|i ?a?m done|(?:that ?s )?enough(?: for (?:today|now))?|no more(?: questions)?|bye"
    ),
    "repeat": re.compile(
        r"ok|okay|thanks|thank you|got it|continue|go on|resume|repeat(?: the question| that)?|back to the quiz"
        r"|what was the question(?: again)?"
    ),
}
OVERRULE = re.compile(
    r"overrule(?: (right|partly|wrong))?|(?:overrule |no |but )?i was (right|partly|wrong)(?: right)?"
)
