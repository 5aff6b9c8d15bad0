<script setup lang="ts" generic="Row extends object">
import CellValue from './CellValue.vue'
import { fieldLabel } from './labels'

/** A slot that is named after a column draws its cells. */
const { rows } = defineProps<{ label: string; rows: Row[]; columns: string[]; kind?: string }>()
defineSlots<Record<string, (props: { row: Row }) => unknown>>()

const cell = (row: Row, column: string) => (row as Record<string, unknown>)[column]
const isNumeric = (column: string) => rows.some((row) => typeof cell(row, column) === 'number')
</script>

<template>
  <div class="card table" role="region" :aria-label="label" tabindex="0">
    <table>
      <thead>
        <tr>
          <th v-for="column in columns" :key="column" scope="col" :class="{ numeric: isNumeric(column) }">
            <span :class="{ 'for-screen-readers': column === 'actions' }">{{ fieldLabel(column, kind) }}</span>
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in rows" :key="index">
          <td v-for="column in columns" :key="column" :class="[`of-${column}`, { numeric: typeof cell(row, column) === 'number' }]">
            <slot :name="column" :row><CellValue :field="column" :value="cell(row, column)" /></slot>
          </td>
        </tr>
      </tbody>
    </table>
  </div>
</template>

<style scoped>
.table {
  position: relative;
  padding: 0;
  overflow-x: auto;
}
table {
  width: 100%;
  border-collapse: collapse;
  font-size: 14px;
  font-variant-numeric: tabular-nums;
}
th {
  padding: 9px 14px;
  color: var(--faint);
  font-size: 12px;
  font-weight: 500;
  text-align: start;
  white-space: nowrap;
}
td {
  max-width: 34em;
  padding: 9px 14px;
  border-top: 1px solid var(--line);
  overflow-wrap: break-word;
}
td:first-child:not(.numeric) {
  min-width: 9em;
}
td:is(.of-description, .of-details, .of-title, .of-reason, .of-comment) {
  min-width: 16em;
}
.numeric,
.of-actions {
  text-align: end;
  white-space: nowrap;
}
td :deep(a) {
  font-weight: 500;
  text-decoration: none;
}
td :deep(a:hover) {
  text-decoration: underline;
}
</style>
