<script setup lang="ts">
/** Named values, in full and as plain text. A list's items are named by their numbers. */
const { fields, depth = 0 } = defineProps<{ fields: object; depth?: number }>()

const MAX_DEPTH = 2
// Characters that cannot be seen, or that reorder their neighbours, could disguise what a person approves.
const HIDDEN = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu

const hasParts = (value: unknown): value is object => depth < MAX_DEPTH && value instanceof Object && Object.keys(value).length > 0

function spelled(value: unknown): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2)
  return text.replace(HIDDEN, (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase()}⟩`)
}
</script>

<template>
  <dl>
    <template v-for="([name, value], index) in Object.entries(fields)" :key="name">
      <dt class="faint">{{ Array.isArray(fields) ? index + 1 : spelled(name) }}</dt>
      <dd v-if="hasParts(value)" class="parts"><FieldList :fields="value" :depth="depth + 1" /></dd>
      <dd v-else class="verbatim">{{ spelled(value) }}</dd>
    </template>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: fit-content(35%) minmax(0, 1fr);
  gap: 4px 14px;
  align-items: baseline;
  margin: 0;
  font-size: 14px;
  overflow-wrap: anywhere;
}
.parts {
  margin: 0;
  padding-left: 10px;
  border-left: 1px solid var(--edge);
}
</style>
