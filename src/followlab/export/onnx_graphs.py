"""A driver as two ONNX graphs that mirror its two methods, and ONNX Runtime as a driver again."""

import io
import warnings
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from followlab.core.errors import InputError
from followlab.core.formats import check_format
from followlab.core.units import DT, MAX_ACCELERATION, MIN_ACCELERATION, RATE
from followlab.drivers.base import Driver
from followlab.export.extras import require
from followlab.simulation.batch import History, steps_in
from followlab.tracks.schema import STATES

FORMAT = 1
OPSET = 17
BEGIN, STEP = "begin.onnx", "step.onnx"
TRACED_VEHICLES = 3

Shapes = Mapping[str, list[int | str]]


class _Begin(nn.Module):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.driver = driver

    def forward(self, gap: Tensor, speed: Tensor, leader_speed: Tensor) -> Tensor:
        return self.driver.begin(History(gap, speed, leader_speed))


class _Step(nn.Module):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.driver = driver

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        action, memory = self.driver.forward(*inputs)
        return action.clamp(MIN_ACCELERATION, MAX_ACCELERATION), memory


def _trace(module: nn.Module, inputs: Shapes, outputs: Shapes, metadata: Mapping[str, str]) -> bytes:
    import onnx

    examples = [[TRACED_VEHICLES if n == "vehicles" else int(n) for n in shape] for shape in inputs.values()]
    file = io.BytesIO()
    # The tracer takes a twentieth of torch.export's time. It warns that it fixes the warm-up's length.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.ones, examples)),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=OPSET,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {shape.index("vehicles"): "vehicles"} for name, shape in inputs.items()},
        )
    model = onnx.load_from_string(file.getvalue())
    # The tracer drops the inputs that a driver ignores, but all drivers should be called alike.
    for declared, shapes in ((model.graph.input, inputs), (model.graph.output, outputs)):
        del declared[:]
        declared.extend(
            onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
            for name, shape in shapes.items()
        )
    onnx.helper.set_model_props(model, dict(metadata))
    onnx.checker.check_model(model)
    return model.SerializeToString()


def to_onnx(driver: Driver, warmup_s: float = 0.0, /, **facts: object) -> dict[str, bytes]:
    """The files BEGIN and STEP. They take SI units; scaling and the limits on acceleration are inside."""
    require("onnx")
    rows = steps_in(warmup_s) + 1
    size = _Begin(driver).forward(*torch.ones(3, rows, TRACED_VEHICLES)).shape[1]
    memory: list[int | str] = ["vehicles", size]
    history: Shapes = dict.fromkeys(STATES, [rows, "vehicles"])
    present: Shapes = dict.fromkeys(STATES, ["vehicles"])
    described = facts | {"format": FORMAT, "step_s": DT, "warmup_s": warmup_s}
    metadata = {f"followlab.{key}": str(value) for key, value in described.items()}
    answer: Shapes = {"acceleration": ["vehicles"], "next_memory": memory}
    return {
        BEGIN: _trace(_Begin(driver), history, {"memory": memory}, metadata),
        STEP: _trace(_Step(driver), {**present, "memory": memory}, answer, metadata),
    }


class OnnxDriver:
    """Exported files, run by ONNX Runtime, wherever the simulator or the SUMO adapter takes a driver."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        require("onnx")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.beginning, self.stepping = (
            onnxruntime.InferenceSession(files[name], options, ["CPUExecutionProvider"])
            for name in (BEGIN, STEP)
        )
        metadata = self.stepping.get_modelmeta().custom_metadata_map
        check_format(int(metadata["followlab.format"]), FORMAT, "The ONNX export")
        self.warmup_s = float(metadata["followlab.warmup_s"])

    def begin(self, history: History) -> Tensor:
        rows = steps_in(self.warmup_s) + 1
        if len(history.gap) < rows:
            raise InputError(
                f"This export watches {self.warmup_s:g} s first, but got {(len(history.gap) - 1) / RATE:g} s."
            )
        feed = {name: getattr(history, name)[-rows:].numpy() for name in STATES}
        return torch.from_numpy(self.beginning.run(None, feed)[0])

    def forward(
        self, gap: Tensor, speed: Tensor, leader_speed: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        inputs = zip((*STATES, "memory"), (gap, speed, leader_speed, memory), strict=True)
        action, changed = self.stepping.run(None, {name: values.numpy() for name, values in inputs})
        return torch.from_numpy(action), torch.from_numpy(changed)
