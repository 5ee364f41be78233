interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** A map's value for a key, which `make` gives it if it has none. */
export function getOrAdd<Key, Value>(map: Store<Key, Value>, key: Key, make: () => NoInfer<Value>): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

export function pushTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: NoInfer<Item>): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
