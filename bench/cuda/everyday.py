"""The work of bench/workloads/everyday on CUDA: the vendor's library through PyTorch, in float32 without TF32, or else
a direct kernel. It prints the median milliseconds of each, as JSON."""
import json

import cupy as cp
import torch
import torch.nn.functional as F
from triton.testing import do_bench

torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.benchmark = True
times = {}


def floats(*shape):
    return torch.rand(*shape, device='cuda')


def integers(length, below):
    return torch.randint(below, (length,), device='cuda').int()


def uneven_rows(rows, shortest, longest):
    r = torch.arange(rows, device='cuda')
    return F.pad((shortest + longest // (1 + r * 7919 % rows)).cumsum(0), (1, 0))


def measure(name, work):
    times[name] = do_bench(work, warmup=30, rep=150, return_mode='median')


def direct(parameters, body, grid, block, *tensors):
    """Gives a function that launches the kernel, on these tensors or on others."""
    ids = 'int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;'
    kernel = cp.RawKernel(f'extern "C" __global__ void k({parameters}) {{ {ids}\n{body} }}', 'k')
    return lambda given=tensors: kernel(grid, block, tuple(tensor.data_ptr() for tensor in given))


x = floats(8192, 4096)
measure('softmax', lambda: torch.softmax(x, 1))

x, v = floats(256, 262144), floats(262144)
measure('longrows', lambda: x @ v)

x, w = floats(32, 64, 56, 56), floats(64, 64, 3, 3)
measure('convlayer', lambda: F.conv2d(x, w, padding=1).relu_())

n = 2_000_000
start = uneven_rows(n, 8, 200_000).int()
entries = int(start[-1])
a, v = torch.sparse_csr_tensor(start, integers(entries, n), floats(entries), (n, n)), floats(n)
measure('spmv', lambda: a @ v)

measure('stencil3d', direct('const float* __restrict__ u, float* o', '''
    const int n = 384;
    int i = (z * n + y) * n + x;
    o[i] = x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1
        ? u[i] : 0.4f * u[i] + 0.1f * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n]);
''', (3, 96, 384), (128, 4), floats(384**3), floats(384**3)))

x = floats(2**26)
measure('append', lambda: (x > 0.5).nonzero())

x, key, sums = floats(2**25), integers(2**25, 100_000), floats(100_000)
measure('groupby', lambda: sums.index_add_(0, key, x))

measure('chain', direct('const float* a, const float* b, const float* c, float* o', '''
    o[x] = tanhf(a[x] * b[x] + c[x]) * a[x] - b[x];
''', (2**17,), (256,), *(floats(2**25) for _ in range(4))))

measure('editdistance', direct('const unsigned char* __restrict__ t, int* o', '''
    const int n = 64;
    int r[n + 1];
    for (int j = 0; j <= n; j++) r[j] = j;
    for (int i = 1; i <= n; i++) {
        int c = r[0];
        r[0] = i;
        #pragma unroll
        for (int j = 1; j <= n; j++) {
            int a = r[j];
            r[j] = min(min(a + 1, r[j - 1] + 1), c + (t[2 * x * n + i - 1] != t[(2 * x + 1) * n + j - 1]));
            c = a;
        }
    }
    o[x] = r[n];
''', (2048,), (128,), integers(2**25, 4).byte(), floats(2**18)))

x = torch.view_as_complex(floats(2**22, 2))
measure('fft', lambda: torch.fft.fft(x))
times['ops.fft'] = times['fft']

pair = floats(65536), floats(65536)
step = direct('const float* u, float* o', '''
    const int n = 256;
    o[y * n + x] = 0.2f * (u[y * n + x] + u[y * n + (x + 1) % n] + u[y * n + (x + n - 1) % n]
        + u[(y + 1) % n * n + x] + u[(y + n - 1) % n * n + x]);
''', (1, 256), (256, 1))
with cp.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    for i in range(2000):
        step(pair[::-1] if i % 2 else pair)
    graph = stream.end_capture()
measure('smallsteps', lambda: graph.launch())

measure('heat64', direct('const double* __restrict__ u, double* o', '''
    const int n = 4096;
    if (x >= n - 2 || y >= n - 2) return;
    int i = (y + 1) * n + x + 1;
    o[i] = u[i] + 0.1 * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * u[i]);
''', (32, 1024), (128, 4), floats(4096**2).double(), floats(4096**2).double()))

x = floats(65536, 1024)
measure('variance of each sensor', lambda: x.var(0, correction=0))

measure('nearest star', direct('const float* __restrict__ star, const float* __restrict__ query, int* o', '''
    __shared__ unsigned long long least;
    if (threadIdx.x == 0) least = ~0ull;
    __syncthreads();
    const float* q = query + 3 * blockIdx.x;
    float best = 1e30f;
    int found = 0;
    for (int s = threadIdx.x; s < 1 << 20; s += blockDim.x) {
        float dx = star[3 * s] - q[0], dy = star[3 * s + 1] - q[1], dz = star[3 * s + 2] - q[2];
        float distance = dx * dx + dy * dy + dz * dz;
        if (distance < best) { best = distance; found = s; }
    }
    atomicMin(&least, (unsigned long long)__float_as_uint(best) << 32 | found);
    __syncthreads();
    if (threadIdx.x == 0) o[blockIdx.x] = (int)least;
''', (512,), (512,), floats(3 * 2**20), floats(3 * 512), integers(512, 1)))

first = uneven_rows(1_000_000, 3, 400_000)
customer = torch.repeat_interleave(first.diff())
amount, largest = floats(int(first[-1])), floats(1_000_000)
measure('largest order of each customer', lambda: largest.scatter_reduce_(0, customer, amount, 'amax'))
by_atomics = times['largest order of each customer']
measure('largest order of each customer', lambda: torch.segment_reduce(amount, 'max', offsets=first, unsafe=True))
times['largest order of each customer'] = min(by_atomics, times['largest order of each customer'])

x, w = floats(1, 1, 2**18 + 255), floats(64, 1, 256)
measure('filter bank', lambda: F.conv1d(x, w))

x = floats(512, 128, 256)
measure('covariances of many portfolios', lambda: x @ x.mT)

count = integers(2**18, 1)
fill_cells = direct('const int* __restrict__ cell, int* count, int* members', '''
    int slot = atomicAdd(count + cell[x], 1);
    if (slot < 128) members[cell[x] * 128 + slot] = x;
''', (2**16,), (256,), integers(2**24, 2**18), count, integers(2**25, 1))
measure('particles into cells', lambda: (count.zero_(), fill_cells()))

measure('charge onto a grid', direct('const float* __restrict__ px, const float* __restrict__ py, float* o', '''
    int column = px[x], row = py[x], at = row * 512 + column;
    float u = px[x] - column, v = py[x] - row;
    atomicAdd(o + at, (1 - u) * (1 - v));
    atomicAdd(o + at + 1, u * (1 - v));
    atomicAdd(o + at + 512, (1 - u) * v);
    atomicAdd(o + at + 513, u * v);
''', (2**15,), (256,), floats(2**23) * 510, floats(2**23) * 510, floats(512**2)))

measure('binomial option trees', direct('const float* __restrict__ spot, float* o', '''
    float value[33], price = spot[x] * 0.53f;
    #pragma unroll
    for (int j = 0; j <= 32; j++) { value[j] = fmaxf(price - 100, 0); price *= 1.04f; }
    #pragma unroll
    for (int step = 32; step > 0; step--) {
        #pragma unroll
        for (int j = 0; j < step; j++) value[j] = 0.495f * value[j] + 0.504f * value[j + 1];
    }
    o[x] = value[0];
''', (2**12,), (256,), 80 + 40 * floats(2**20), floats(2**20)))

measure('pixels into planes', direct('const unsigned char* __restrict__ rgb, float* o', '''
    for (int channel = 0; channel < 3; channel++) o[(channel << 25) + x] = rgb[3 * x + channel] / 255.0f;
''', (2**17,), (256,), integers(3 * 2**25, 256).byte(), floats(3 * 2**25)))

x = floats(50_000, 1000)
measure('spectra to unit length', lambda: F.normalize(x))

print(json.dumps(times))
