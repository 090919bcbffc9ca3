// What a soak knows of a worker, on any host.

/** Keeps a record of `worker` in each of `sets`. Gives a function to call when it has ended. */
export function track(worker, sets, record) {
  const post = worker.postMessage.bind(worker);
  const waiters = [];
  worker.postMessage = (...values) => {
    post(...values);
    record.onPost?.(values[0]);
    for (const resolve of waiters.splice(0)) resolve();
  };
  record.nextPost = () => new Promise((resolve) => waiters.push(resolve));
  for (const set of sets) set.add(record);
  return () => sets.forEach((set) => set.delete(record));
}
