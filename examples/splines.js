// B-splines, a square network and sparse-grid counts in JavaScript, speaking the protocol of docs/protocol.md.
// `besovcheck run --program "node examples/splines.js"` passes.

function cardinal(m, x) {
  if (x < 0 || x >= m + 1) return 0;
  // values[j] is N_n(x - j), for n rising from 0 to m.
  let values = Array.from({ length: m + 1 }, (_, j) => (j === Math.floor(x) ? 1 : 0));
  for (let n = 1; n <= m; n++) {
    values = values.slice(1).map((next, j) => ((x - j) * values[j] + (n + 1 - x + j) * next) / n);
  }
  return values[0];
}

const functions = {
  bspline: (m, x) => x.map((point) => cardinal(m, point)),

  // Each hidden layer holds the running sum and the two units of a tooth.
  square_network(eps) {
    const layers = [{ weight: [[1], [1], [1]], bias: [0, 0, -0.5] }];
    let sum = [1, 0, 0];
    for (let i = 1; 4 ** -i > eps; i++) {
      sum = [1, -2 / 4 ** i, 4 / 4 ** i];
      if (4 ** -(i + 1) > eps) layers.push({ weight: [sum, [0, 2, -4], [0, 2, -4]], bias: [0, 0, -0.5] });
    }
    return { layers: [...layers, { weight: [sum] }] };
  },

  // A count can pass 2^53, so it is a BigInt, and goes out as a string.
  sparse_grid_size(d, m, K) {
    let sizes = Array(K + 1).fill(1n);
    for (let axis = 0; axis < d; axis++) {
      let doubling = 0n;
      let plain = 0n;
      sizes = sizes.map((size) => (doubling = 2n * doubling + size) + BigInt(m) * (plain += size));
    }
    return String(sizes[K]);
  },
};

function answer(request) {
  if (request.protocol) return { functions: { bspline: {}, square_network: {}, sparse_grid_size: {} } };
  try {
    return { result: functions[request.function](...request.arguments) };
  } catch (error) {
    return { error: String(error) };
  }
}

require("readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)))));
