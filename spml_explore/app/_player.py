"""Runs a panel: computes, draws and plays, retires old runs, and falls back after an error."""

import asyncio
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from ._layout import View
from ._worker import Interrupted, Run, Waiting, in_words, in_worker

T = TypeVar("T")

THE_END = sys.maxsize
LAG_SECONDS = 1.0
LEISURELY_PACE = 0.3  # from here on there is time to draw every card
PROGRESS_SECONDS = 0.1


class Stage(Protocol):
    """Where the player's work is seen. The two ``render`` methods run in the worker."""

    def view_of(self, settings: Any) -> View: ...
    def render(self, settings: Any, result: Any, skip_lagging: bool) -> Any: ...
    def render_contents(self, settings: Any, contents: dict[str, Any]) -> Any: ...
    def show(self, rendered: Any) -> None: ...
    def show_state(self) -> None: ...
    def is_caught_up(self) -> bool: ...


class Script(Protocol):
    """What the player plays."""

    def compute(self, settings: Any) -> Iterator[Any]: ...
    def pace(self, settings: Any) -> float: ...


@dataclass(frozen=True)
class Scene:
    """Settings, the run that computes them, and which of its results to show."""

    settings: Any
    run: Run
    position: int = 0

    @property
    def result(self) -> Any:
        return self.run.results[self.position] if self.position < len(self.run.results) else None


class Player:
    """Moves what is ``shown`` towards what is ``wanted``, one step in the worker at a time."""

    wanted: Scene
    is_playing: bool
    is_stopped: bool

    def __init__(self, script: Script, stage: Stage, settings: Any, fallback: Any) -> None:
        self._script, self._stage, self._fallback = script, stage, fallback
        self._task: asyncio.Task[None] | None = None
        self._errands: list[tuple[Callable[[], Any], Callable[[Any], None]]] = []
        self._is_open = self._stops_at_first = False
        self._drawn_position = 0  # of the result being drawn, or else last drawn
        self._is_step_unwanted = self._is_on_errand = False
        self._is_settled = False  # whether the lagging cards show the same scene as the rest
        self._settled_at = self._ticked_at = self._reported_at = 0.0
        self.shown: Scene | None = None
        self.error = ""
        self.progress: tuple[str, float | None] | None = None
        self._start(settings)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def is_stale(self) -> bool:
        return self.shown is None or self.shown.run is not self.wanted.run

    def open(self, *, first_result_only: bool = False) -> None:
        self._is_open, self._stops_at_first = True, first_result_only
        self._ticked_at = time.monotonic()
        self._wake()

    async def until_idle(self) -> None:
        while self._task is not None:
            await asyncio.shield(self._task)

    def suspend(self) -> None:
        """Leave the worker to other panels until this one is opened again."""
        self._is_open, self._is_step_unwanted = False, True

    def change(self, settings: Any, *, restart: bool) -> None:
        self.error = ""
        if restart:
            self._start(settings)
        else:
            self.wanted = replace(self.wanted, settings=settings)
        self._wake()

    def play(self) -> None:
        run = self.wanted.run
        if run.is_interrupted:
            self._start(self.wanted.settings)
        elif run.is_finished and self.wanted.position >= len(run.results) - 1:
            self._move_to(0)
        self.is_playing, self.is_stopped = True, False
        self._ticked_at = time.monotonic()
        self._wake()

    def pause(self) -> None:
        self.seek(0 if self.is_stale else self._drawn_position)

    def step(self) -> None:
        self.seek(self._position() + 1)

    def seek(self, position: int) -> None:
        self.is_playing = False
        self._move_to(max(position, 0))
        self._wake()

    def stop(self) -> None:
        self._errands.clear()
        self._is_step_unwanted = True
        if self.is_stale and self.shown is not None:
            self.wanted = self.shown
        self.is_stopped = not self.wanted.run.is_finished
        self.seek(self._position())

    def send_on_errand(self, work: Callable[[], T], deliver: Callable[[T], None]) -> None:
        """Do one-off work, such as building a download, between the steps of the run."""
        self._errands.append((work, deliver))
        self._wake()

    def report_progress(self, text: str, fraction: float | None) -> None:
        """Called in the worker. Raises ``Interrupted`` once the work is no longer wanted."""
        # A download outlives a change of setting, and is taken up again when its tab is.
        is_errand_wanted = self._is_on_errand and self._errands and self._is_open
        if self._is_step_unwanted and not is_errand_wanted:
            raise Interrupted
        is_news = self.progress is None or self.progress[0] != text
        self.progress = (text, fraction)
        if self._task and (is_news or time.monotonic() - self._reported_at > PROGRESS_SECONDS):
            self._reported_at = time.monotonic()
            self._task.get_loop().call_soon_threadsafe(self._stage.show_state)

    def _position(self) -> int:
        return max(0, min(self.wanted.position, len(self.wanted.run.results) - 1))

    def _move_to(self, position: int) -> None:
        self.wanted = replace(self.wanted, position=position)

    def _start(self, settings: Any) -> None:
        opens_on_last = self._stage.view_of(settings).transport == "replay"
        run = Run(lambda: self._script.compute(settings))
        self.wanted = Scene(settings, run, THE_END if opens_on_last else 0)
        self.is_playing, self.is_stopped = not opens_on_last, False
        self._is_step_unwanted = True

    def _wake(self) -> None:
        if self._is_open and self._task is None:
            self._task = asyncio.get_running_loop().create_task(self._work())
        self._stage.show_state()

    async def _work(self) -> None:
        while self._is_open and not (self._stops_at_first and self.shown):
            scene, self._is_step_unwanted = self.wanted, False
            try:
                if not await self._take_step(scene):
                    break
            except Interrupted:
                self._after_interruption(scene)
            except Waiting as waiting:
                await self._show_waiting(scene, waiting)
            except Exception as error:
                if self.wanted.run is scene.run:
                    self._recover(scene, error)
            self.progress = None
            self._stage.show_state()
        self._task = None
        self._stage.show_state()

    async def _take_step(self, scene: Scene) -> bool:
        """Do the next thing that needs doing; False when there is none."""
        run = scene.run
        if self._errands:
            await self._run_errand()
        elif self.is_stopped and not run.results:
            return False
        elif scene.position >= len(run.results):
            if not run.is_finished:
                await run.advance()
                return True
            self.is_playing = False
            self._move_to(self._position())
            return bool(run.results)
        elif self._needs_drawing(scene):
            await self._draw(scene)
        elif self.is_playing:
            await self._tick(scene)
        else:
            return False
        return True

    def _needs_drawing(self, scene: Scene) -> bool:
        if self.is_playing:
            return scene != self.shown and (self.is_stale or self._stage.is_caught_up())
        return scene != self.shown or not self._is_settled

    async def _draw(self, scene: Scene) -> None:
        is_next_frame = (
            self.shown is not None and replace(self.shown, position=scene.position) == scene
        )
        skip_lagging = (
            self.is_playing
            and is_next_frame
            and self._stage.view_of(scene.settings).transport is not None
            and self._script.pace(scene.settings) < LEISURELY_PACE
            and time.monotonic() - self._settled_at < LAG_SECONDS
        )
        self._drawn_position = scene.position
        rendered = await in_worker(self._stage.render, scene.settings, scene.result, skip_lagging)
        if replace(self.wanted, position=scene.position) == scene:
            if self.is_stale:
                self._ticked_at = time.monotonic()
            if not skip_lagging:
                self._settled_at = time.monotonic()
            self.shown, self._is_settled = scene, not skip_lagging
            self._stage.show(rendered)

    async def _tick(self, scene: Scene) -> None:
        is_paced = self._stage.view_of(scene.settings).transport is not None
        due = self._ticked_at + (self._script.pace(scene.settings) if is_paced else 0)
        if due > time.monotonic():
            await asyncio.sleep(min(due - time.monotonic(), 0.02))
        else:
            self._ticked_at = time.monotonic()
            self._move_to(scene.position + 1)

    async def _run_errand(self) -> None:
        work, deliver = errand = self._errands[0]
        self._is_on_errand = True
        try:
            deliver(await in_worker(work))
        except Exception as error:
            self.error = in_words(error)
        finally:
            self._is_on_errand = False
        self._errands = [other for other in self._errands if other is not errand]

    def _after_interruption(self, scene: Scene) -> None:
        was_only_suspended = self.wanted.run is scene.run and not self.is_stopped
        if was_only_suspended and scene.run.is_interrupted:
            self._start(self.wanted.settings)

    async def _show_waiting(self, scene: Scene, waiting: Waiting) -> None:
        rendered = await in_worker(self._stage.render_contents, scene.settings, waiting.contents)
        if self.wanted.run is scene.run:
            self.shown, self.is_playing, self._is_settled = scene, False, True
            self._stage.show(rendered)

    def _recover(self, scene: Scene, error: Exception) -> None:
        """Say what went wrong, and go back to the last good state."""
        self.error = in_words(error)
        good = self.shown
        last_good_settings = self._fallback if good is None else good.settings
        is_complete = good is not None and good.run.is_finished and not good.run.is_interrupted
        if self.is_stale and not is_complete and scene.settings != last_good_settings:
            self._start(last_good_settings)
        elif good is not None:
            self.wanted, self.is_playing, self._is_settled = good, False, True
        else:
            self._start(scene.settings)
            self.is_playing, self.is_stopped = False, True
