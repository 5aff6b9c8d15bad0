<script setup lang="ts" generic="Row extends object">
import { computed } from 'vue'
import CellValue from './CellValue.vue'
import { fieldLabel } from './labels'

/** A slot that is named after a column draws its cells. */
const { rows, columns } = defineProps<{ label: string; rows: Row[]; columns: string[]; kind?: string }>()
const slots = defineSlots<Record<string, (props: { row: Row }) => unknown>>()

const cell = (row: Row, column: string) => (row as Record<string, unknown>)[column]
const numeric = computed(() => columns.filter((column) => rows.some((row) => typeof cell(row, column) === 'number')))
const isNumeric = (column: string) => numeric.value.includes(column)
const isBlank = (row: Row, column: string) => !slots[column] && [cell(row, column) ?? []].flat().join('') === ''
</script>

<template>
  <div class="card table" role="region" :aria-label="label" tabindex="0">
    <table :class="{ 'with-actions': columns.includes('actions') }">
      <thead>
        <tr>
          <th v-for="column in columns" :key="column" scope="col" :class="{ numeric: isNumeric(column) }">
            <span :class="{ 'for-screen-readers': column === 'actions' }">{{ fieldLabel(column, kind) }}</span>
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, index) in rows" :key="index">
          <td
            v-for="column in columns"
            :key="column"
            :class="[`of-${column}`, { numeric: isNumeric(column), blank: isBlank(row, column) }]"
            :data-label="fieldLabel(column, kind)"
          >
            <div><slot :name="column" :row><CellValue v-if="column !== 'actions'" :field="column" :value="cell(row, column)" /></slot></div>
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
  padding: 9px 12px;
  color: var(--faint);
  font-size: 12px;
  font-weight: 500;
  text-align: start;
  white-space: nowrap;
}
td {
  max-width: 34em;
  padding: 9px 12px;
  border-top: 1px solid var(--line);
  overflow-wrap: break-word;
}
td :deep(a) {
  font-weight: 500;
  text-decoration: none;
}
td :deep(a:hover) {
  text-decoration: underline;
}

@media (min-width: 761px) {
  td:first-child:not(.numeric) {
    min-width: 7em;
  }
  td:is(.of-description, .of-details, .of-title, .of-reason, .of-comment) {
    min-width: 16em;
  }
  .numeric,
  .of-actions {
    text-align: end;
    white-space: nowrap;
  }
}

/* On a phone each row is a card: its first cell is the title, and the others stand beside their column's name. */
@media (max-width: 760px) {
  table,
  tbody,
  tr {
    display: block;
  }
  thead {
    display: none;
  }
  tr {
    position: relative;
    padding: 10px 14px;
  }
  tr + tr {
    border-top: 1px solid var(--line);
  }
  td {
    display: flex;
    gap: 12px;
    align-items: baseline;
    max-width: none;
    padding: 1px 0;
    border: 0;
    overflow-wrap: anywhere;
  }
  .blank {
    display: none;
  }
  td:first-child:not(.numeric) {
    font-weight: 600;
  }
  .of-actions {
    position: absolute;
    top: 10px;
    right: 14px;
  }
  .with-actions td:first-child {
    padding-right: 6em;
  }
  td:is(.numeric, :not(:first-child, .of-actions))::before {
    content: attr(data-label);
    flex: 0 0 34%;
    color: var(--faint);
    font-size: 12px;
  }
}
</style>
