// `for await` drops a generator's result. These keep it.

export async function* relay<In, Out, Result>(
  source: AsyncGenerator<In, Result>,
  change: (value: In) => Out,
): AsyncGenerator<Out, Result> {
  for (;;) {
    const next = await source.next();
    if (next.done) return next.value;
    yield change(next.value);
  }
}

export async function drain<Value, Result>(
  source: AsyncGenerator<Value, Result>,
  take?: (value: Value) => void,
): Promise<Result> {
  for (;;) {
    const next = await source.next();
    if (next.done) return next.value;
    take?.(next.value);
  }
}
