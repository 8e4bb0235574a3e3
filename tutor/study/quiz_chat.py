"""The quiz as a chat: starting one, and reading each message while it is open."""

from collections.abc import Iterator
from dataclasses import fields, replace

from tutor.answering.contents import plain_words
from tutor.records import Event, Reply, Status
from tutor.retrieval.query import Topic
from tutor.study import phrases
from tutor.study.asides import is_an_aside
from tutor.study.cards import QuizCard
from tutor.study.deck import Deck, find_cards
from tutor.study.quiz import DEFAULT_COUNT, Quiz, feedback
from tutor.study.reviews import standings
from tutor.study.state import StudyReply, state_of
from tutor.turns import Turn

_ON_THIS_COUNT = 3


def start(turn: Turn, topic: str, count: int) -> StudyReply:
    state, deck = state_of(turn.conversation), Deck(turn.searcher, standings(turn.settings.home))
    if not phrases.THIS.fullmatch(topic):
        cards = deck.on_topic(topic, count or DEFAULT_COUNT)
    elif state.subject:
        cards = deck.on_passages(state.subject.passages(turn.searcher().index), count or _ON_THIS_COUNT)
    else:
        return with_question(turn, Reply("Ask me about something first, or name a topic: “quiz me on S5”."))
    state.quiz = Quiz([card.id for card in cards])
    return with_question(turn, Reply("Answer in your own words. You can ask me anything in between."))


def respond(turn: Turn) -> Iterator[Event] | None:
    """None if no quiz is open, or if the message is an aside."""
    quiz, words = state_of(turn.conversation).quiz, plain_words(turn.message)
    if quiz.cards and (asked := phrases.OVERRULE.fullmatch(words)):
        said = quiz.overrule(turn.settings.home, asked[1] or asked[2] or "")
        return iter([with_question(turn, Reply(said if quiz.is_open else f"{said}\n\n{quiz.summary()}"))])
    if not (card := open_card(turn)) or turn.attachments:
        return None
    control = next((name for name, pattern in phrases.CONTROLS.items() if pattern.fullmatch(words)), None)
    if control == "reveal":
        return _grade(turn, card, "I don't know")
    if control:
        return iter([_control(turn, control, card)])
    return None if is_an_aside(turn.message, card) else _grade(turn, card, turn.message)


def open_card(turn: Turn) -> QuizCard | None:
    quiz = state_of(turn.conversation).quiz
    while quiz.is_open:
        if found := find_cards([quiz.cards[quiz.position]], turn.searcher):
            return found[0]
        quiz.move_on()  # its document has been removed
    return None


def with_question(turn: Turn, reply: Reply, *suggestions: str) -> StudyReply:
    """The reply, followed by the open question and its buttons if there is one."""
    own = {field.name: getattr(reply, field.name) for field in fields(Reply)}
    quiz, card = state_of(turn.conversation).quiz, open_card(turn)
    buttons = ["skip", "stop the quiz"] if quiz.hinted else ["hint", "skip", "stop the quiz"]
    own["suggestions"] = tuple(dict.fromkeys([*reply.suggestions, *suggestions, *(buttons if card else [])]))
    return StudyReply(**own, question=quiz.prompt(card) if card else "")


def _control(turn: Turn, control: str, card: QuizCard) -> StudyReply:
    quiz = state_of(turn.conversation).quiz
    if control == "hint":
        return with_question(turn, Reply(quiz.hint(card)))
    if control == "repeat":
        return with_question(turn, Reply("Back to the quiz."))
    if control == "stop":
        quiz.stop()
        return with_question(turn, Reply(quiz.summary()), "my progress")
    quiz.move_on()
    return _moved_on(turn, Reply("Skipped."))


def _grade(turn: Turn, card: QuizCard, answer: str) -> Iterator[Event]:
    yield Status("Reading your answer")
    graded = state_of(turn.conversation).quiz.answer(card, answer, turn.models, turn.settings.home)
    turn.conversation.topic = Topic.of(card.passage)
    overrule = "overrule: I was wrong" if graded.verdict == "right" else "overrule: I was right"
    yield _moved_on(turn, feedback(card, graded), overrule)


def _moved_on(turn: Turn, reply: Reply, *suggestions: str) -> StudyReply:
    if open_card(turn):
        return with_question(turn, reply, *suggestions)
    ended = with_question(turn, reply, *suggestions, "quiz me again", "my progress")
    return replace(ended, question=state_of(turn.conversation).quiz.summary())
