"""The guidelines that a new project starts with. Until they are edited, each person reads them translated."""

from labeling.messages import phrase

_ENDPOINTS = phrase(
    "{basics}\n\n{forks}\n\n{fading}\n\n{tabs}\n\n{separators}",
    basics=phrase(
        "## What to mark\n"
        "Put one point on the end of every plate. **Anodes** are the thin plates that reach furthest. "
        "**Cathodes** end earlier, where the dark body stops. They take turns, so a sound cell has one more "
        "anode than it has cathodes. Mark what you see, even where the counts do not fit.\n\n"
        "![A simulated cell with 8 anodes and 7 cathodes](example:plain)"
    ),
    forks=phrase(
        "## Forks\n"
        "A curved plate can show two prongs. Follow them back: if they join, with no cathode between them, "
        "they are one plate. Mark **only the darker prong**.\n\n"
        "![Both outer anodes are forked, and each has one point](example:forks)"
    ),
    fading=phrase(
        "## Fading tips\n"
        "Mark **the last place where the plate can still be seen**, in the middle of its width. "
        "Zoom in and raise the contrast first.\n\n"
        "![The points are where the plates vanish, not where they turn pale](example:fading)"
    ),
    tabs=phrase(
        "## Tabs\n"
        "Tabs are foils that cross the row of tips and run far beyond it. **Do not mark them.** "
        "Mark the plates behind them. If you cannot see where a plate ends, flag the image.\n\n"
        "![The tabs run out of the frame, and have no points](example:tabs)"
    ),
    separators=phrase(
        "## Separators\n"
        "Separators are faint films that go on past the anodes. **Do not mark them.** "
        "The anode ends where its darker line ends.\n\n"
        "![The faint lines beyond the points are separators](example:separators)"
    ),
)

STARTER_GUIDELINES = {"endpoints": _ENDPOINTS}
