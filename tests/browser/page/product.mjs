// The app's matrices and their product. Small integers make it exact on every device.

export const SIZE = 48;

const matrix = (element) => Float32Array.from({ length: SIZE * SIZE }, (_, i) => element(i));

export const a = matrix((i) => (i % 7) - 3);
export const b = matrix((i) => (i % 11) - 4);

export const product = Array.from(a, (_, i) => {
  const column = i % SIZE;
  let sum = 0;
  for (let k = 0; k < SIZE; k++) sum += a[i - column + k] * b[k * SIZE + column];
  return sum;
});
