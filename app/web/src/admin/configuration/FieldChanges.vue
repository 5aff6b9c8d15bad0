<script setup lang="ts">
import { computed } from 'vue'
import TextDifference from '../../components/TextDifference.vue'
import CellValue from '../../consoles/CellValue.vue'
import { fieldLabel } from '../../consoles/labels'
import { changesOf, type Values } from '../form/fields'

const LONG = 160

const { before, after } = defineProps<{ kind: string; before: Values; after: Values }>()
const changed = computed(() => Object.keys(changesOf(before, after)).filter((name) => name !== 'version'))

function asLines(value: unknown): string {
  return [value ?? []].flat().map((one) => (typeof one === 'string' ? one : JSON.stringify(one, null, 2))).join('\n')
}
const isLong = (name: string) => asLines(before[name]).length + asLines(after[name]).length > LONG
</script>

<template>
  <div v-for="name in changed" :key="name" class="change">
    <span class="faint">{{ fieldLabel(name, kind) }}</span>
    <TextDifference v-if="isLong(name)" :before="asLines(before[name])" :after="asLines(after[name])" />
    <template v-else><CellValue :field="name" :value="before[name]" /> → <CellValue :field="name" :value="after[name]" /></template>
  </div>
</template>

<style scoped>
.change {
  font-size: 14px;
}
.change > :first-child {
  margin-right: 10px;
}
</style>
