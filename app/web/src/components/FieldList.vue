<script setup lang="ts">
/** Named values, in full and as plain text. */
defineProps<{ fields: Record<string, unknown> }>()

// Characters that cannot be seen, or that reorder their neighbours, could disguise what a person approves.
const HIDDEN = /[\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu

function spelled(value: unknown): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value, null, 2)
  return text.replace(HIDDEN, (character) => `⟨U+${character.codePointAt(0)?.toString(16).toUpperCase()}⟩`)
}
</script>

<template>
  <dl>
    <template v-for="(value, name) in fields" :key="name">
      <dt class="faint">{{ spelled(name) }}</dt>
      <dd class="verbatim">{{ spelled(value) }}</dd>
    </template>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: fit-content(30%) minmax(0, 1fr);
  gap: 4px 16px;
  align-items: baseline;
  margin: 0;
  font-size: 14px;
  overflow-wrap: anywhere;
}
</style>
