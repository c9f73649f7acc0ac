"""A follow-up, made whole from the question before it."""

from tieout.contracts.question import Earlier, Frame, Question, QuestionPart
from tieout.corpus.search.index import SearchFilter
from tieout.corpus.search.terms import thesaurus
from tieout.domain.answers import SAME, answer_kinds
from tieout.roles.desk import Desk
from tieout.roles.planner.parts import PICKS, completed
from tieout.text.stems import stems
from tieout.text.words import words_of

_FEW = 6
"""A survey that a follow-up narrows to no more reports than this becomes a list of what each found."""
_ELLIPTICAL = 4
"""Words. A follow-up of no more only names what the same question is now about."""
_LISTS = ("states", "programmes", "auditors", "report_types")


def following(own: Question, earlier: Earlier, desk: Desk) -> Question:
    """`own` is what the follow-up's own words say."""
    if not earlier.is_selection and _is_new(own, earlier, desk):
        return _as_new(own, earlier)
    is_same = not own.parts or own.parts[0].kind == SAME
    has_topic = thesaurus(desk.domain).tells(own.frame.topic)
    is_across = is_same or answer_kinds(desk.domain).kind(own.parts[0].kind).reports == "topic"
    if not (earlier.found or is_across or _describes_an_audit(own)):
        unmoored = own.parts[0].model_copy(update={"subject": "", "follows": False})
        return own.model_copy(update={"parts": [unmoored, *own.parts[1:]]})
    frame = _merged(own, earlier.frame, topic=own.frame.topic if has_topic and is_across else earlier.frame.topic)
    is_wider = _leaves(frame, earlier.frame) or (is_same and has_topic)
    within = None if is_wider and not earlier.is_selection else earlier.scope
    if is_same and (own.parts or earlier.parts):
        parts = _repeated(own, earlier, frame, within, desk, is_new_topic=has_topic)
    else:
        parts = [*(_continued(part, own.frame, earlier, desk) for part in own.parts[:1]), *own.parts[1:]]
    changes = {"frame": frame, "parts": parts, "within": within, "about": earlier.about}
    changes["is_confined"] = earlier.is_selection
    changes["narrowed"] = within is not None and frame.topic != earlier.frame.topic
    question = completed(own.model_copy(update=changes), desk.domain)
    said = f"This follows “{earlier.question}”" + (", and keeps to the reports studied there." if within else "")
    return question.model_copy(update={"assumptions": [said, *own.assumptions]})


def _as_new(own: Question, earlier: Earlier) -> Question:
    said = f"This was read as a new question, and takes only your decisions from “{earlier.question}”"
    parts = [part.model_copy(update={"follows": part.follows and place > 0}) for place, part in enumerate(own.parts)]
    return own.model_copy(update={"parts": parts, "assumptions": [said, *own.assumptions]})


def _describes_an_audit(own: Question) -> bool:
    return bool(own.frame.states or own.parts[0].names or own.parts[0].years)


def _is_new(own: Question, earlier: Earlier, desk: Desk) -> bool:
    """Whether it has a subject of its own, and no word that points back."""
    first = own.parts[0] if own.parts else None
    if first and (first.kind == SAME or first.follows):
        return False
    if first and first.numbers:
        return True
    known, before = thesaurus(desk.domain), set(stems(f"{earlier.question} {earlier.frame.subject}"))
    subjects = [name for name in known.subjects_in(words_of(own.frame.topic)) if not set(stems(name)) & before]
    is_other = known.tells(own.frame.topic) and not set(stems(own.frame.topic)) - known.generic & before
    if first is None:
        return is_other and len(words_of(own.text)) > _ELLIPTICAL
    has_names = bool(own.frame.states or first.names)
    return is_other and has_names and (bool(subjects) or len(stems(first.subject)) > len(first.names) + 1)


def _merged(own: Question, before: Frame, topic: str) -> Frame:
    new = own.frame
    changes: dict[str, object] = {name: values for name in _LISTS if (values := getattr(new, name))}
    if own.parts and own.parts[0].kind == "comparison" and len(new.states) == 1:
        changes["states"] = list(dict.fromkeys([*before.states, *new.states]))
    if new.since or new.until:
        changes |= {"since": new.since, "until": new.until}
    exclusions = [name for name in (*before.exclusions, *new.exclusions) if name not in new.states + new.programmes]
    changes["context"] = before.context if topic == before.topic else new.context
    return before.model_copy(update=changes | {"topic": topic, "exclusions": exclusions, "by": new.by})


def _leaves(frame: Frame, before: Frame) -> bool:
    """Whether the frame takes in reports that the earlier one left out."""
    if any(getattr(before, name) and not set(getattr(frame, name)) <= set(getattr(before, name)) for name in _LISTS):
        return True
    earlier = before.since and (frame.since or "") < before.since
    return bool(earlier or (before.until and (frame.until or "9999") > before.until))


def _repeated(
    own: Question,
    earlier: Earlier,
    frame: Frame,
    within: dict[int, list[int]] | None,
    desk: Desk,
    *,
    is_new_topic: bool,
) -> list[QuestionPart]:
    """The earlier parts again, for another state, period or topic."""
    named = [word for word in words_of(own.frame.topic) if word != "s"]
    bare = QuestionPart(kind=SAME, text=own.text, subject=" ".join(named), names=[w for w in named if w[0].isupper()])
    new = own.parts[0] if own.parts else bare
    if not earlier.parts:
        search_filter = SearchFilter(states=frame.states, since=frame.since, until=frame.until, within=within or [])
        is_short = 0 < desk.corpus.index.count([], search_filter) <= _FEW and "list" in answer_kinds(desk.domain).kinds
        return [QuestionPart(kind="list", text=own.text, qualifiers=new.qualifiers)] if is_short else []
    first, *rest = earlier.parts
    changes: dict[str, object] = {"text": own.text, "follows": False, "numbers": [], "years": new.years}
    changes["qualifiers"] = [*new.qualifiers, *first.qualifiers]
    if (is_new_topic and new.subject) or own.frame.states:
        kept = [word for word in first.subject.split() if word not in first.names]
        subject = " ".join([*kept, *new.names]) if new.subject.split() == new.names else new.subject
        changes |= {"subject": subject, "wanted": subject, "names": new.names}
    return [first.model_copy(update=changes), *(part.model_copy(update={"frame": None}) for part in rest)]


def _inherited_qualifiers(part: QuestionPart, before: QuestionPart, desk: Desk) -> list[str]:
    """Those that selected reports or amounts before, unless the new part selects its own reports."""
    known = answer_kinds(desk.domain).qualifiers
    if any(known[name].reports for name in part.qualifiers):
        return []
    return [name for name in before.qualifiers if name in known and (known[name].reports or known[name].amounts)]


def _continued(part: QuestionPart, own: Frame, earlier: Earlier, desk: Desk) -> QuestionPart:
    """A new kind of question on the same subject."""
    before = earlier.parts[0] if earlier.parts else QuestionPart(kind=SAME, text="")
    if answer_kinds(desk.domain).kind(part.kind).reports == "topic":
        among = earlier.frame if part.among is not None else None
        qualifiers = [*part.qualifiers, *_inherited_qualifiers(part, before, desk)]
        return part.model_copy(update={"follows": False, "among": among, "qualifiers": qualifiers})
    other_state = bool(own.states) and own.states != earlier.frame.states
    picks = other_state or part.years or part.numbers or PICKS & set(part.qualifiers)
    inherited = before.subject or earlier.frame.subject
    if other_state:
        inherited = " ".join(word for word in inherited.split() if word not in before.names)
    follows = bool(earlier.about) and not picks and (len(earlier.about) == 1 or not part.names)
    changes = {"follows": follows, "subject": " ".join(dict.fromkeys(f"{inherited} {part.subject}".split()))}
    return part.model_copy(update=changes)
