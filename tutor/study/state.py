"""What studying remembers within one conversation, and how that is stored with it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from tutor.records import Passage, Reply
from tutor.retrieval.query import Topic
from tutor.study.follow_ups import Subject
from tutor.study.quiz import Quiz
from tutor.turns import Conversation


@dataclass
class StudyState:
    quiz: Quiz = field(default_factory=Quiz)
    subject: Subject | None = None
    on_capstone: bool = False


@dataclass(frozen=True)
class StudyReply(Reply):
    question: str = ""
    """The quiz's open question, or its score. It goes below the citations, which belong to the text above them."""

    @property
    def markdown(self) -> str:
        return "\n\n".join(filter(None, [super().markdown, self.question]))


def state_of(conversation: Conversation) -> StudyState:
    return conversation.memory.setdefault("study", StudyState())


def snapshot(conversation: Conversation) -> dict[str, Any]:
    topic = conversation.topic
    return asdict(state_of(conversation)) | {"topic": topic and {"words": topic.words, **asdict(topic.passage)}}


def restored(stored: dict[str, Any]) -> Conversation:
    conversation = Conversation(interactive=True)
    if topic := stored.get("topic"):
        passage = Passage(
            topic["document"], tuple(topic["headings"]), topic["text"], topic["page"], topic["holds_solution"]
        )
        conversation.topic = Topic(topic["words"], passage)
    subject = Subject(**stored["subject"]) if stored.get("subject") else None
    conversation.memory["study"] = StudyState(Quiz(**stored.get("quiz", {})), subject, stored.get("on_capstone", False))
    return conversation
