"""A prompt, and how it is made to fit a model's window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from roundtable_tui.replies.formats import ReplyFormat

_CUT = "\n[The rest was left out for length.]"


@dataclass(frozen=True, slots=True)
class Section:
    title: str
    body: str
    # Background, which may be shortened when the window is too small.
    elastic: bool = False


@dataclass(frozen=True, slots=True)
class Prompt:
    system: str
    sections: Sequence[Section]
    task: str
    form: ReplyFormat | None = None

    def text(self, *, with_example: bool = True) -> str:
        parts = [f"## {section.title}\n{section.body}" for section in self.sections if section.body]
        parts.append(f"## Your task\n{self.task}" if parts else self.task)
        if self.form and with_example:
            parts.append(
                f"End with exactly one block like this:\n```json\n{self.form.example}\n```"
            )
        return "\n\n".join(parts)

    def background(self) -> int:
        """How many characters could be left out."""
        return sum(len(section.body) for section in self.sections if section.elastic)

    def fitted(self, room: int) -> tuple["Prompt", list[str]]:
        """The prompt with its background cut to `room` characters, and the titles that were cut.

        Short sections stay whole, and the long ones share what is left.
        """
        sections, cut = list(self.sections), []
        elastic = [index for index, section in enumerate(sections) if section.elastic]
        elastic.sort(key=lambda index: len(sections[index].body))
        for place, index in enumerate(elastic):
            section, share = sections[index], room // (len(elastic) - place)
            room -= min(share, len(section.body))
            if len(section.body) > share:
                kept = section.body[:share] + _CUT if share > len(_CUT) else ""
                sections[index] = replace(section, body=kept)
                cut.append(section.title)
        return replace(self, sections=sections), cut

    def repairing(self, reply: str, problem: str) -> "Prompt":
        """The prompt for the one further call that an unreadable reply gets."""
        earlier = Section("Your reply, which could not be read", clip(reply, 6000), elastic=True)
        task = (
            f"{self.task}\n\nYour reply could not be read: {problem}. "
            "Keep your position, write no prose this time, and give the block alone."
        )
        return replace(self, sections=[*self.sections, earlier], task=task)


def clip(text: str, limit: int) -> str:
    """At most `limit` characters of the text, marked where it was cut."""
    return text if len(text) <= limit else text[:limit].rstrip() + " […]"
