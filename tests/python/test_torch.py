"""Tensors as PyTorch hands them over. Here they are on the CPU; test_torch_gpu.py repeats it."""

import threading
import unittest

import latune
from synthetic import PythonCase, linger, np
from test_libraries import require

require("torch")
import torch  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402

TWO = {"U": [1, 8]}
COPY = "void copy(void *y, const void *x) { for (int i = 0; i < 4 + U - U; i++) ((float *)y)[i] = ((const float *)x)[i]; }"


def outcome(tuned):
    return tuned.info().origin, tuned.info().trials


class TensorTests:
    device, copy_source = "cpu", COPY

    def ones(self, *shape, **options):
        return torch.ones(*shape, device=self.device, **options)

    def test_a_candidate_with_other_gradients_or_none_loses(self):
        def dawdle(u):
            linger(u / 4) if device == "cpu" else torch.cuda._sleep(4_000_000 // u)

        device = self.device

        def square(x, U):
            dawdle(U)
            return {8: x.detach() * x, 16: (x * x).detach()}.get(U, x * x)

        def scale(x, U):
            dawdle(U)
            x.mul_(weight.detach() if U > 4 else weight)

        knobs, weight = {"U": [1, 4, 8, 16]}, self.ones(4, requires_grad=True)
        square = latune.autotune(knobs)(square)
        with torch.no_grad():
            square(weight)
        square(weight).sum().backward()
        self.assertEqual((weight.grad.tolist(), square.info().params), ([2] * 4, {"U": 4}))
        weight.grad, scale = None, latune.autotune(knobs, updates=["x"])(scale)
        scale(x := 3 * weight)
        x.sum().backward()
        self.assertEqual((weight.grad.tolist(), scale.info().params), ([6] * 4, {"U": 4}))

    def test_views_with_gaps_are_checked_by_their_own_elements(self):
        def scale(out, x, factor, fault):
            out.copy_(x * factor * (1.001 if fault == 1 else 1))
            if fault == 2:
                out.as_strided((1,), (1,), out.storage_offset() + 1).zero_()

        table = 1e4 * self.ones(64, 4)
        table[:, 2] = torch.linspace(1, 2, 64)
        for reference in None, lambda out, x, factor: x.double() * factor:
            tuner = latune.autotune({"fault": [0, 1, 2]}, outputs=["out"], reference=reference)
            with torch.inference_mode():
                trials = tuner(scale).tune(table[:, 0], table[:, 2], 1.5).trials
            self.assertEqual([each["status"] for each in trials], ["ok", "wrong", "wrong"])

    def test_trials_of_an_update_add_nothing_to_the_gradient(self):
        @latune.autotune(TWO, updates=["y"])
        def add(y, x, U):
            y.add_(x)

        x = self.ones(8, requires_grad=True)
        for y, gradient in (self.ones(8), 1), (2 * x.repeat(2, 1), 6):
            x.grad = None
            version = y._version
            add(y, x)
            y.sum().backward()
            self.assertEqual((x.grad[0].item(), y._version), (gradient, version + 1))

    def test_a_function_may_differentiate(self):
        @latune.autotune(TWO)
        def force(x, U):
            return torch.autograd.grad((x * x).sum(), x)[0]

        x = self.ones(8, requires_grad=True)
        self.assertEqual([force(x)[0].item(), force(3 * x[:2])[0].item()], [2, 6])
        self.assertEqual((outcome(force), x.grad), (("tuned", 4), None))

    def test_a_checkpoint_does_not_count_the_trials(self):
        cube = latune.autotune(TWO)(lambda x, U: x * x * x)
        x = self.ones(8, requires_grad=True)
        checkpoint(cube, x, use_reentrant=False).sum().backward()
        self.assertEqual((x.grad[0].item(), outcome(cube)), (3, ("tuned", 2)))

    def test_a_training_step_moves_the_model_and_its_optimizer_once(self):
        def step(model, optimizer, x, U=1):
            model(x).square().sum().backward()
            optimizer.step()
            return model(x).detach()

        def train(function):
            torch.manual_seed(1)
            layers = torch.nn.Linear(4, 4), torch.nn.BatchNorm1d(4), torch.nn.Dropout()
            model = torch.nn.Sequential(*layers).to(self.device)
            optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
            x = torch.rand(8, 4, device=self.device)
            step(model, optimizer, x)
            result = function(model, optimizer, x)
            gradients = [each.grad for each in model.parameters()]
            return [result, *model.state_dict().values(), *gradients, torch.rand_like(x)]

        tuned = latune.autotune(TWO)(step)
        torch.testing.assert_close(train(tuned), train(step))
        self.assertEqual([row["status"] for row in latune.trials()], ["ok", "ok"])

    def test_generators_draw_once_beside_an_idle_thread(self):
        def noisy(x, generator, U=1):
            return torch.rand_like(x) + torch.rand(8, generator=generator, device=x.device)

        def twice(function):
            torch.manual_seed(1)
            generator = torch.Generator(self.device).manual_seed(2)
            return [function(self.ones(8), generator) for _ in range(2)]

        done = threading.Event()
        (thread := threading.Thread(target=done.wait)).start()
        self.addCleanup(thread.join), self.addCleanup(done.set)
        torch.testing.assert_close(twice(latune.autotune(TWO)(noisy)), twice(noisy))
        self.assertEqual([row["status"] for row in latune.trials()], ["ok", "ok"])

    def test_calls_may_enter_and_leave_inference_mode(self):
        double = latune.autotune(TWO)(lambda x, U: 2 * x)
        fill = latune.autotune(TWO, outputs=["out"])(lambda out, U: out.fill_(2))
        data = self.ones(9)
        with torch.inference_mode():
            results = [double(data[:8]), fill(self.ones(8))]
        results += [double(data[1:]), double(results[0] / 2), fill(self.ones(9)[1:])]
        self.assertEqual([each.tolist() for each in results], [[2] * 8] * 5)

    def test_copies_keep_strides_overlaps_and_lazy_conjugates(self):
        seen = set()

        @latune.autotune(TWO, updates=["y"])
        def add(y, x, U):
            seen.add((y.data_ptr() % 256, x.data_ptr() - y.data_ptr(), y.stride(), x.is_conj()))
            y += 3 * x

        memory = 1j * self.ones(4, 4)
        add(memory.T[1:], memory[1:].conj())
        self.assertEqual((len(seen), memory.imag.sum().item()), (1, -20))
        self.assertEqual(outcome(add), ("tuned", 2))

    def test_a_kernel_reads_the_values_of_a_lazy_tensor_and_refuses_to_write_one(self):
        kernel = latune.Kernel("copy", self.copy_source, TWO, outputs=[0])
        x = torch.tensor([1 + 2j, 3 + 4j], device=self.device)
        y = torch.zeros_like(x)
        for given in x, x.conj(), torch._neg_view(x):
            kernel(1, y, given)
            self.assertEqual(y.tolist(), given.tolist())
        with self.assertRaisesRegex(latune.ArgumentError, "position 0 is a lazy"):
            kernel(1, y.conj(), x)
        copied, _ = latune.run_kernel("copy", self.copy_source, 1, [y, x.conj()], {"U": 1})
        self.assertEqual(copied.tolist(), [1 - 2j, 3 - 4j])

    def test_a_tensor_with_no_memory_is_refused_by_a_kernel_and_passed_on_by_a_function(self):
        kernel = latune.Kernel("copy", self.copy_source, TWO, outputs=[0])
        kernel(1, y := self.ones(4), 2 * y)
        with self.assertRaisesRegex(latune.ArgumentError, "meta"):
            kernel(1, y, torch.ones(4, device="meta"))
        double = latune.autotune(TWO)(lambda x, U: 2 * x)
        with self.assertLogs("latune", "WARNING"):
            self.assertTrue(double(torch.ones(4, device="meta")).is_meta)
            self.assertEqual(torch.vmap(double)(self.ones(2, 1)).tolist(), [[2], [2]])


class OnTheCpu(TensorTests, PythonCase):
    def test_a_compiled_module_moves_once(self):
        norm = torch.compile(torch.nn.BatchNorm1d(2), backend="eager")
        apply = latune.autotune(TWO, varying=["norm"])(lambda norm, x, U: norm(x))
        apply(norm, torch.rand(3, 2))
        self.assertEqual((norm.num_batches_tracked.item(), outcome(apply)), (1, ("tuned", 2)))

    def test_a_tensor_and_an_array_of_the_same_memory_still_share_it(self):
        @latune.autotune({"U": [1, 4, 8]}, updates=["tensor"])
        def square(tensor, array, U):
            linger(U)
            tensor += 1
            tensor *= torch.from_numpy(array) - int(U == 8)

        square(torch.from_numpy(array := np.ones(4)), array)
        self.assertEqual((array.tolist(), square.info().params), ([4] * 4, {"U": 4}))


if __name__ == "__main__":
    unittest.main()
