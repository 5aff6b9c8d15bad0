import type { Item } from './kinds'

/** Each item after its parent, with its depth. */
export function asTree(items: Item[], parentField: string): Item[] {
  const ids = new Set<unknown>(items.map(({ id }) => id))
  const from = (item: Item, depth: number): Item[] => [
    { ...item, depth },
    ...items.filter((child) => child[parentField] === item.id).flatMap((child) => from(child, depth + 1)),
  ]
  return items.filter((item) => !ids.has(item[parentField])).flatMap((root) => from(root, 0))
}
