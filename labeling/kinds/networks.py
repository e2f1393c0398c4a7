"""What the app must know about each kind's network without loading it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from labeling.errors import InputError
from labeling.kinds.base import Case


@dataclass(frozen=True)
class Option:
    """A setting that is handed to the recipe, for training and for prediction."""

    key: str
    name: str
    # The default first.
    choices: tuple[bool, ...] | tuple[int, ...]


@dataclass(frozen=True)
class Network:
    # The model that ships, as a path in the package `mlworker`. Such a kind also learns from the pool.
    starter: str | None
    options: Sequence[Option]
    # The least validation scores with which a model may give verdicts.
    least_skill: Mapping[str, float]
    # The files that its authors published, if they can be uploaded.
    published_files: Sequence[str] = ()
    # Whether the sound parts of one product all have the same number of marks.
    has_usual_count: bool = False
    mask_metrics: Callable[[Sequence[Case]], dict[str, float | None]] | None = None

    @property
    def has_starter(self) -> bool:
        return self.starter is not None

    def shows_skill(self, metrics: Mapping[str, float | None]) -> bool:
        return all((metrics.get(name) or 0) >= least for name, least in self.least_skill.items())

    def validate_options(self, values: Mapping[str, object]) -> dict[str, object]:
        choices = {option.key: option.choices for option in self.options}
        for key, value in values.items():
            if key not in choices:
                raise InputError(
                    "unknown_option",
                    "Unknown option {key!r}; this network has {known}.",
                    key=key,
                    known=list(choices),
                )
            if value not in choices[key] or type(value) is not type(choices[key][0]):
                allowed = [str(choice).lower() for choice in choices[key]]
                raise InputError("bad_option", "{key} must be one of: {allowed}.", key=key, allowed=allowed)
        return dict(values)
