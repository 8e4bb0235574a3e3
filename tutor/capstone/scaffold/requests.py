"""Reads a chat message that chooses an option or asks for a new project. A question about either is neither."""

from tutor.capstone.naming import Sentence

_PROJECT = "capstone project starter scaffold"
_STARTING = "start starting started begin new set setup scaffold"
_HANDING_OVER = "create make download give generate get need"
_CHOOSING = "go going pick picked picking choose chose chosen choosing choice decided take sounds"
_DOING = "do doing build building"
_OTHER_WORDS = "blank empty files folder template code up using help ready good fine gonna wanna"


def asks_for_project(said: Sentence, just_offered: bool = False, just_ran: bool = False) -> bool:
    """Once the options have been offered, a name alone is a choice. After a run, "let's do B" asks for another."""
    if not said.has_only(_PROJECT, _STARTING, _HANDING_OVER, _CHOOSING, _DOING, _OTHER_WORDS):
        return False
    names_the_project = said.has(_PROJECT) or (said.has_letter and said.has("folder files"))
    if names_the_project and said.has(_STARTING, _HANDING_OVER):
        return True
    if not said.option or said.has("code") or (said.is_question and not said.has(_STARTING)):
        return False
    is_an_option = said.has_letter or said.has("one", _PROJECT)
    speaks_of_self = said.has("i ill im id ive my")
    return (
        (just_offered and not said.has("and for in with"))  # "and for C" follows up on a question
        or said.has(_CHOOSING)
        or (said.has(_STARTING) and is_an_option)
        or (said.has(_DOING) and (is_an_option or speaks_of_self) and not just_ran)
    )
