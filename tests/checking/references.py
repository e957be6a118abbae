"""What the kernels compute, in NumPy. Each gives the output, and the size of its elements' terms."""

import numpy as np


def total(_, x, n):
    return x.sum(), abs(x).sum()


def dot(_, x, y, n):
    return x @ y, abs(x) @ abs(y)


def matmul(_, a, b, m, n, k):
    a, b = a.reshape(m, k), b.reshape(k, n)
    return a @ b, np.sqrt(a**2 @ b**2) + abs(a @ b)


def gemm(c, a, b, alpha, beta, m, n, k):
    product, size = matmul(c, a, b, m, n, k)
    return alpha * product.ravel() + beta * c, abs(alpha) * size.ravel() + abs(beta * c)


def gemv(y, a, x, k, rows):
    return matmul(y, a, x, rows, 1, k)


def scaled_gemv(y, a, x, scale, k, rows):
    return [scale * each for each in gemv(y, a, x, k, rows)]


def softmax(_, x, n, rows):
    x = x.reshape(rows, n)
    shifted = x - x.max(1, keepdims=True)
    y = np.exp(shifted) / np.exp(shifted).sum(1, keepdims=True)
    return y, y * (1 - shifted)


def rms_norm(_, x, w, epsilon, n, rows):
    x = x.reshape(rows, n)
    y = w * x / np.sqrt((x**2).mean(1, keepdims=True) + epsilon)
    return y, abs(y)


def length(_, x, n, rows):
    y = np.sqrt((x.reshape(rows, n) ** 2).sum(1))
    return y, y


def variance(_, x, n, rows):
    y = x.reshape(rows, n).var(1)
    return y, y


def scan(_, x, n):
    return x.cumsum(), abs(x).cumsum()


def stencil(_, u, rate, nx, ny):
    u = u.reshape(ny, nx)
    near = np.array([np.roll(u, step, axis) for step in (1, -1) for axis in (0, 1)])
    return u + rate * (near.sum(0) - 4 * u), abs(u) + abs(near).sum(0)


def convolution(_, x, w, n):
    return np.maximum(np.correlate(x, w, "same"), 0), np.correlate(abs(x), abs(w), "same")


def attention(_, q, k, v, n):
    q, k, v = (each.reshape(n, -1) for each in (q, k, v))
    scores = np.where(np.tri(n, dtype=bool), q @ k.T / np.sqrt(q.shape[1]), -np.inf)
    weights = np.exp(scores - scores.max(1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    return weights @ v, weights @ abs(v)


def argmax(_, x, n, rows):
    return x.reshape(rows, n).argmax(1), 1


def histogram(counts, x, n):
    return counts + np.bincount(x.astype(int), minlength=256), 1


def sine(_, x, n):
    return np.sin(x), abs(np.sin(x))


def softplus(_, x, n):
    return np.logaddexp(x, 0), np.logaddexp(x, 0)


def gelu(_, x, n):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))), abs(x)


def quantise_int8(_, x, step, n):
    return np.clip(x / step, -127, 127), 127


def quantise_fp8(_, x, n, rows):
    x = x.reshape(rows, n)
    y = x / abs(x).max(1, keepdims=True) * 448
    return y, abs(y)


def complex_product(_, x, y, n):
    z = (x[::2] + 1j * x[1::2]) * (y[::2] + 1j * y[1::2])
    return np.stack([z.real, z.imag], 1), abs(z).repeat(2)


def running_total(before, x, n):
    return before + x.sum(), abs(before) + abs(x).sum()


def running_gemm(c, a, b, alpha, m, n, k):
    return gemm(c, a, b, alpha, 1, m, n, k)


def inverse_root(_, x, softening, n):
    y = 1 / np.sqrt(x**2 + softening)
    return y, y


def cast_fp8(_, x, w, scale, n):
    y = np.clip(x * w * scale, -448, 448)
    return y, abs(y)
