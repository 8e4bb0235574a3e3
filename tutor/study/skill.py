"""Studying in the chat: quizzes, follow-ups, progress and the looked-up log."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tutor.answering.contents import plain_words
from tutor.answering.typos import mended
from tutor.errors import TutorError
from tutor.ingest.blocks import fenced
from tutor.ingest.book import DOCUMENTS
from tutor.records import Event, Reply
from tutor.study import follow_ups, lookups, phrases, quiz_chat
from tutor.study.blanks import blank_cards
from tutor.study.deck import live_standings
from tutor.study.function_names import functions_in
from tutor.study.progress import overview
from tutor.study.state import StudyReply, StudyState, state_of
from tutor.turns import Skill, Turn

_CAPSTONE = re.compile(r"\bcapstone\b|\boption[ _][a-d]\b|^run [a-d](?: with\b|\W*$)", re.I)
_REMEMBERED_REPLIES = 8


class StudySkill(Skill):
    abilities = (
        "**Quiz**: “quiz me”, “quiz me on S5 and S6”, “Step 5 from memory”, then “my progress”",
        "**Go deeper** after an answer: “simpler”, “an example”, “show the code”, “quiz me on this”",
        "**Keep a log** of what you look up for the capstone: “my log”, “export what I still find hard”",
    )

    def respond(self, turn: Turn) -> Iterator[Event] | None:
        if reply := _follow_up(turn) or _request(turn):
            return iter([reply])
        return quiz_chat.respond(turn)

    def amend(self, turn: Turn, reply: Reply) -> Reply:
        state, is_ours = state_of(turn.conversation), isinstance(reply, StudyReply)
        is_new_subject = bool(reply.cited) if is_ours else not _deeper_request(turn)
        if is_new_subject:
            state.subject = _subject(turn, reply)
        if state.subject:
            state.subject.shown = [*state.subject.shown, reply.text][-_REMEMBERED_REPLIES:]
        if is_ours or not turn.conversation.interactive:
            return reply
        reply = _log_functions(turn, state, reply)
        if state.quiz.is_open:
            return quiz_chat.with_question(turn, reply)
        if state.subject and (reply.searched_for or _deeper_request(turn)):
            return replace(reply, suggestions=(*reply.suggestions, *_offers(turn, state.subject)))
        return reply


def _deeper_request(turn: Turn) -> str | None:
    words = plain_words(turn.message)
    request = next((name for name, pattern in phrases.DEEPER.items() if pattern.fullmatch(words)), None)
    if request and (card := quiz_chat.open_card(turn)):
        could_answer_the_card = request.split()[-1] in " ".join(card.wordings)  # as "an example" does for some
        if could_answer_the_card or phrases.CONTROLS["hint"].fullmatch(words):
            return None
    return request


def _follow_up(turn: Turn) -> Reply | None:
    state, request = state_of(turn.conversation), _deeper_request(turn)
    if not request:
        return None
    if state.subject:
        return follow_ups.go_deeper(request, state.subject, turn.searcher().index)
    last = turn.conversation.last_reply
    if not last or last.declined or state.quiz.is_open:
        return Reply("Ask me about something first, such as “explain KV cache”.", declined=True)
    return None


def _request(turn: Turn) -> Reply | None:
    home, words = turn.settings.home, plain_words(turn.message)
    start, edit = phrases.START.fullmatch(mended(turn.message)), phrases.EDIT_LOG.fullmatch(turn.message)
    review, progress, log = (
        pattern.fullmatch(words) for pattern in (phrases.REVIEW, phrases.PROGRESS, phrases.SHOW_LOG)
    )
    if not (start or edit or review or progress or log):
        return None
    if not turn.conversation.interactive:
        return Reply("That needs the chat. In the terminal, use `tutor quiz`, `tutor progress` or `tutor log`.")
    if start:
        count = int(start["asked"] or start["before"] or start["after"] or 0)
        return quiz_chat.start(turn, start["topic"] or start["prompts"] or "", count)
    if review:
        return quiz_chat.start(turn, "", 0)
    if progress:
        seen = overview(live_standings(home, turn.searcher))
        return quiz_chat.with_question(turn, Reply(seen.markdown), seen.request)
    if edit and edit[1].lower() == "add":
        lookups.edit(home, add=[edit[2]])
    elif edit:
        lookups.remove_named(home, edit[2])
    sections = lookups.readme_sections(home, live_standings(home, turn.searcher))
    text = f"Ready for your README. You can edit the log in the Study tab.\n\n{fenced(sections, 'markdown')}"
    return quiz_chat.with_question(turn, Reply(text))


def _subject(turn: Turn, reply: Reply) -> follow_ups.Subject | None:
    if reply.declined or not reply.cited:
        return None
    source = reply.cited[0]
    return follow_ups.Subject(
        source.passage.document, list(source.passage.headings), turn.message[:300], list(source.support)
    )


def _offers(turn: Turn, subject: follow_ups.Subject) -> list[str]:
    index = turn.searcher().index
    passages = subject.passages(index)
    if subject.document in DOCUMENTS:
        can_quiz = any(index.cards_of.get(passage) for passage in passages)
    else:
        can_quiz = any(card for passage in passages for card in blank_cards(passage, index.keywords))
    return follow_ups.offers(subject, index) + (["quiz me on this"] if can_quiz else [])


def _log_functions(turn: Turn, state: StudyState, reply: Reply) -> Reply:
    """A conversation is about the capstone from the first time that either side brings it up."""
    cites_it = any(source.passage.document == "Capstone" for source in reply.cited)
    hands_over_its_files = bool(reply.files and _CAPSTONE.search(reply.text))
    state.on_capstone |= cites_it or hands_over_its_files or bool(_CAPSTONE.search(turn.message))
    if not state.on_capstone or turn.attachments or not (names := functions_in(turn.message)):
        return reply
    try:
        new = lookups.log_functions(turn.settings.home, names)
        notice = f"Added to your looked-up log: {', '.join(new)}." if new else ""
    except TutorError as error:  # the answer is still worth having
        notice = str(error)
    return replace(reply, notice=f"{reply.notice} {notice}".strip())
