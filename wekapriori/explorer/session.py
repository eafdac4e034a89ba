"""One visit to the page: its file, its runs, and what each control does."""

import asyncio
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast

from shiny import Inputs, Outputs, Session, reactive, render, req, ui
from starlette.responses import HTMLResponse

from wekapriori.base.errors import InputError
from wekapriori.explorer import forms, views
from wekapriori.explorer.forms import Form
from wekapriori.explorer.jobs import File, Run, run_command, stored
from wekapriori.options import AprioriOptions
from wekapriori.write import output as formats

_MOST_RUNS = 20  # that a list keeps
_DOWNLOADS = {"xlsx": "Download workbook", "csv": "Download CSV", "html": "Download page"}


def connect(first: str | None, input: Inputs, output: Outputs, session: Session) -> None:
    data = _DataTab(first, input, output, session)
    _ResultTab("associate", forms.ASSOCIATORS, {"txt": "Download report"}, data, session)
    _ResultTab("find", forms.FINDERS, _DOWNLOADS, data, session)

    @reactive.effect
    @reactive.event(input.apriori_metric, ignore_init=True)
    def _follow_the_metric() -> None:
        """As in Weka's Explorer."""
        threshold = AprioriOptions(metric=input.apriori_metric()).threshold
        ui.update_numeric("apriori_min_metric", value=threshold)


class _Worker:
    """Does one run at a time on a thread. A new run stops the one before."""

    def __init__(self, work: Callable[[Run], None], session: Session) -> None:
        self.run: Run | None = None

        async def perform(run: Run) -> Run:
            return await asyncio.to_thread(run.perform, work)

        self.task = reactive.ExtendedTask(perform)
        session.on_ended(self.stop)

    def start(self, run: Run) -> None:
        self.stop()
        self.run = run
        self.task.invoke(run)

    def stop(self) -> None:
        if self.run:
            self.run.is_stopped = True

    @property
    def is_running(self) -> bool:
        return self.task.status() == "running"


class _DataTab:
    def __init__(self, first: str | None, input: Inputs, output: Outputs, session: Session) -> None:
        self._input, self._folder = input, tempfile.mkdtemp(prefix="wekapriori-")
        self.file = reactive.value(File(first, first) if first else None)
        self._names = reactive.value(tuple[str, ...]())
        self._worker = _Worker(views.look_at_data, session)
        session.on_ended(lambda: shutil.rmtree(self._folder, ignore_errors=True))
        _on(input.upload, self._take_upload)
        _on(input.sample, self._take_sample)
        _on(input.use_exercise, self._take_exercise)
        _on(input.answer, self._take_answer)
        reactive.effect(lambda: self._read())
        reactive.effect(lambda: self._list_columns())
        _show(output, "file_name", render.text, lambda: file.name if (file := self.file()) else "")
        _show(output, "data", render.ui, self._view)
        _show(output, "columns", render.ui, self._column_boxes)

    def given(self) -> dict[str, Any]:

        chosen = self._input.ignore() if "ignore" in self._input else ()
        ignore = [name for name in chosen if name in self._names()]
        given = forms.READING.given(self._input) | forms.BINS.given(self._input)
        return given | ({"ignore": ignore} if ignore else {})

    def _read(self) -> None:
        if file := self.file():
            self._worker.start(Run(forms.READING, file, self.given()))

    def _take(self, name: str, content: bytes) -> None:
        """What was said about the last file's columns does not hold for this one."""
        self._names.set(())
        for option in forms.READING.labels:
            forms.READING.fill(option, None)
        forms.BINS.fill("cuts", None)
        self.file.set(stored(tempfile.mkdtemp(dir=self._folder), name, content))

    def _take_upload(self) -> None:
        (upload,) = self._input.upload()
        ui.update_select("sample", selected="")
        self._take(upload["name"], Path(upload["datapath"]).read_bytes())

    def _take_sample(self) -> None:
        for sample in forms.SAMPLES.iterdir():
            if sample.name == self._input.sample():
                self._take(sample.name, sample.read_bytes())

    def _take_exercise(self) -> None:
        """Text with as many commas in each line is what a user would save as CSV."""
        text = self._input.exercise()
        n_commas = {line.count(",") for line in text.splitlines() if line.strip()}
        is_csv = len(n_commas) == 1 and n_commas != {0}
        self._take("exercise.csv" if is_csv else "exercise.txt", text.encode())

    def _take_answer(self) -> None:
        forms.READING.fill(*views.answers(self._worker.task.result())[self._input.answer()])

    def _list_columns(self) -> None:
        if (result := self._worker.task.result().result) is not None:
            data, _ = result
            mined = [c.name for c in data.schema.columns if c.role in ("mined", "ignored")]
            has_columns = data.schema.layout in ("table", "onehot")
            names = tuple(mined or data.column_names) if has_columns else ()
            with reactive.isolate():
                if names != self._names():
                    self._names.set(names)

    def _column_boxes(self) -> Any:
        names = list(dict.fromkeys(self._names()))
        return ui.input_checkbox_group("ignore", "Leave out", names) if names else None

    def _view(self) -> Any:
        if self.file() is None:
            return views.hint("Start with some data. It stays on this computer.")
        if self._worker.is_running:
            return views.hint("Reading the data.")
        return views.data_view(self._worker.task.result())


class _ResultTab:
    def __init__(
        self,
        id: str,
        choices: list[Form],
        downloads: dict[str, str],
        data: _DataTab,
        session: Session,
    ) -> None:
        self._id, self._forms, self._downloads, self._data = id, choices, downloads, data
        self._input, self._worker = session.input, _Worker(run_command, session)
        self._runs, self._shown = dict[str, Run](), reactive.value[Run | None](None)
        self._n_runs = 0
        self._address = session.dynamic_route(
            f"{id}_page", lambda _: HTMLResponse(self._latest().text)
        )
        _on(self._input[f"{id}_start"], self._start)
        _on(self._input[f"{id}_stop"], self._worker.stop)
        chosen_run = self._input[f"{id}_runs"]
        _on(chosen_run, lambda: self._shown.set(self._runs[chosen_run()]))
        reactive.effect(lambda: self._finish(self._worker.task.result()))
        reactive.effect(
            lambda: ui.update_action_button(f"{id}_stop", disabled=not self._worker.is_running)
        )
        _show(session.output, f"{id}_progress", render.text, self._progress)
        _show(session.output, f"{id}_result", render.ui, self._view)
        for format in downloads:
            self._offer(format, session.output)

    def _start(self) -> None:
        form = next(form for form in self._forms if form.id == self._input[self._id]())
        file, text = self._data.file(), self._input.option_string().strip()
        try:
            if file is None:
                raise InputError("there is no data yet; choose some on the tab Data")
            if text and form in forms.ASSOCIATORS[:2]:
                version = form.given(self._input).get("weka")
                form, given = forms.pasted(text, form)
                given = ({"weka": version} if version else {}) | given
            else:
                given = form.given(self._input)
        except InputError as error:
            self._shown.set(Run(form, file or File("\0", "\0"), {}, error=str(error)))
        else:
            self._worker.start(Run(form, file, self._data.given() | given))

    def _finish(self, run: Run) -> None:
        self._shown.set(run)
        if not run.error:
            self._n_runs += 1
            title = f"{self._n_runs}. {time.strftime('%H:%M')} {run.form.title}, {run.file.name}"
            self._runs = dict([(title, run), *self._runs.items()][:_MOST_RUNS])
            ui.update_select(f"{self._id}_runs", choices=[*self._runs], selected=title)

    def _latest(self) -> Run:
        with reactive.isolate():
            return cast(Run, req(self._shown()))

    def _progress(self) -> str:
        if not (self._worker.is_running and self._worker.run):
            return ""
        reactive.invalidate_later(0.2)
        return "Stopping." if self._worker.run.is_stopped else f"Running: {self._worker.run.state}"

    def _view(self) -> Any:
        if (run := self._shown()) is None:
            return views.hint("Press Start.")
        texts = self._downloads.items()
        buttons = [ui.download_button(f"{self._id}_{format}", text) for format, text in texts]
        return views.result_view(run, buttons, f"{self._address}&run={id(run)}")

    def _offer(self, format: str, output: Outputs) -> None:
        def content() -> Iterable[str | bytes]:
            run = self._latest()
            is_at_hand = format in ("txt", "html")
            yield from [run.text] if is_at_hand else formats.render(run.result._listing(), format)

        content.__name__ = f"{self._id}_{format}"
        name = "report.txt" if format == "txt" else f"rules.{format}"
        output(render.download_button(filename=name)(content))


def _on(event: Callable[[], object], effect: Callable[[], object]) -> None:
    @reactive.effect
    @reactive.event(event)
    def _() -> None:
        effect()


def _show(output: Outputs, id: str, renderer: Any, value: Callable[[], Any]) -> None:
    def shown() -> Any:
        return value()

    output(id=id)(renderer(shown))
