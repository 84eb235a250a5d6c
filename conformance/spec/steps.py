"""The steps of a case: one action or one expectation each."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, create_model, model_validator

from conformance.spec import paths
from conformance.spec.actions import Action, Effects, actions, is_shipped, recorded_action
from conformance.spec.conditions import Condition
from conformance.spec.expressions import one_line
from conformance.spec.job import MAIN
from conformance.spec.model import RECORDED, Duration, Model
from conformance.spec.timing import USUAL, span, stretch

EXPECTATIONS = ("eventually", "never", "always")
CONDITIONS = ("given", *EXPECTATIONS)
_GOES_WITH = {
    "within": ("given", "eventually"),
    "for_": ("never", "always", "given"),
    "not_before": ("eventually",),
    "measure": ("given", "eventually"),
    "pinned_as": EXPECTATIONS,
}
_NO_EFFECTS = Effects()


class Step(Model):
    """Any other key is the verb of an action."""

    model_config = ConfigDict(extra="allow")

    given: Condition | None = None
    """Sets the scene; if it is not met the verdict is `error`."""
    eventually: Condition | None = None
    never: Condition | None = None
    always: Condition | None = None

    within: Duration | None = None
    for_: Duration | None = Field(None, alias="for")
    not_before: Duration | None = None
    """`eventually` fails if it is met sooner than this after the last action began."""
    measure: str | None = Field(None, pattern=r"^[A-Za-z][\w-]*$")
    """The name under which the results keep how long this took, from the start of the last action."""
    expect: Literal["rejected"] | None = None
    """The API server must refuse this submit, patch or scale."""
    pinned_as: str | None = None
    """The words by which baselines know this step, if it has been rewritten since."""

    @classmethod
    def other_keys(cls) -> Mapping[str, Any]:
        return actions()

    @model_validator(mode="before")
    @classmethod
    def _parse_actions(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        own = _own_keys()
        parsed = {key: _action(key, value, info.context == RECORDED) for key, value in data.items() if key not in own}
        return {key: value for key, value in (data | parsed).items() if key in own or value is not None}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if len(verbs := self._verbs()) > 1:
            raise ValueError(f"'{verbs[0]}' and '{verbs[1]}' share a step; start each with its own '- '")
        if not verbs:
            raise ValueError("the step is empty; it needs a verb with a value, such as given: {job: Running}")
        for modifier in (*_GOES_WITH, "expect"):
            if getattr(self, modifier) is not None and verbs[0] not in (allowed := _verbs_taking(modifier)):
                name = type(self).model_fields[modifier].alias
                raise ValueError(f"'{name}' goes with {' or '.join(allowed)}, not with {verbs[0]}")
        if verbs[0] in ("never", "always") and self.for_ is None:
            raise ValueError(f"'{verbs[0]}' needs a window; add a line such as for: 3s")
        if self.within and self.for_:
            raise ValueError("'within' and 'for' cannot share a step; write two steps")
        return self

    def _verbs(self) -> list[str]:
        return [*(verb for verb in CONDITIONS if getattr(self, verb) is not None), *(self.model_extra or ())]

    @property
    def verb(self) -> str:
        return self._verbs()[0]

    @property
    def condition(self) -> Condition | None:
        return self.given or self.eventually or self.never or self.always

    @property
    def action(self) -> Action | None:
        return next(iter(extra.values())) if (extra := self.__pydantic_extra__) else None

    @property
    def effects(self) -> Effects:
        return action.effects if (action := self.action) else _NO_EFFECTS

    @property
    def is_expectation(self) -> bool:
        return self.verb in EXPECTATIONS or bool(self.expect)

    @property
    def identity(self) -> str:
        """A baseline knows the step by this: its own YAML, without the times, which a run may stretch."""
        if self.condition:
            unfolded = paths.with_texts(self.condition.to_json(), one_line)  # so that folding a line changes nothing
            text = yaml.safe_dump(unfolded, default_flow_style=True, width=math.inf)
            return f"{self.verb}: {text.strip()}"
        return self.verb if self.effects.job in (None, MAIN) else f"{self.verb} {self.effects.job}"

    @property
    def window(self) -> float:
        return self.for_ or self.within or float(USUAL.given if self.given else USUAL.eventually)

    def stretched(self, factor: float) -> Self:
        if action := self.action:
            return self.model_copy(update={self.verb: action.stretched(factor)})
        limited = self if self.for_ else self.model_copy(update={"within": self.window})
        return stretch(limited, factor, "within", "for_", "not_before")


def step_identity(step: Step) -> str:
    """Returns the words by which baselines of format 1 know the step. They hold no time, which a run may stretch."""
    if step.action:
        return ("rejected: " if step.expect else "") + step.action.words()
    assert step.condition
    return step.pinned_as or f"{step.verb}: {step.condition.text()}"


def step_text(step: Step) -> str:
    if step.action:
        return step.action.text() + (", which the API server must refuse" if step.expect else "")
    assert step.condition
    limits = f"{'for' if step.for_ else 'within'} {span(step.window)}"
    if step.not_before:
        limits += f", not before {span(step.not_before)}"
    return f"{step.verb}: {step.condition.text(denied=bool(step.never))} ({limits})"


@cache
def _own_keys() -> set[str | None]:
    return {field.alias for field in Step.model_fields.values()}


def _verbs_taking(modifier: str) -> tuple[str, ...]:
    return _GOES_WITH.get(modifier) or tuple(verb for verb, action in actions().items() if action.refusable)


def _action(verb: str, value: object, recorded: bool) -> Action | None:
    """A timeline is judged the same with or without the code of the user's steps."""
    action = actions().get(verb)
    if recorded and not (action and is_shipped(action)):
        action = recorded_action(verb)
    if action and action.shorthand and isinstance(value, str):
        value = {action.shorthand: value}
    parsed: Action | None = vars(_under_key(verb, action).model_validate({verb: value})).get("action")
    return parsed


@cache
def _under_key(verb: str, action: Any) -> type[BaseModel]:
    """Makes a model of that one key, so that an error has the verb in its path and an unknown verb is unknown."""
    return create_model("Step", __base__=Model, action=(action | None, Field(alias=verb))) if action else Model
