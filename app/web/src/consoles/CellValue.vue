<script setup lang="ts">
import { computed } from 'vue'
import { listed, number, shortDateTime } from '../wording/formats'
import { shortId, valueLabel } from './labels'
import { nameOf } from './names'
import { sourceOf } from './references'
import StatusTag from './StatusTag.vue'

/** A value as people read it. The field's name says what it is. */
const { field, value } = defineProps<{ field: string; value: unknown }>()

const MOMENT = /(^|_)at$|^until$/
const TAGGED = /^(status|resolution|risk|breaker)$/
const WORDED = /^(protocol|tier|layer|visibility|approval|scope|subject|purpose|kind|rating|permissions|user_credentials)$/

function spelled(one: unknown): string {
  if (typeof one === 'number') return field === 'port' ? String(one) : number(one)
  if (typeof one === 'boolean') return valueLabel(one)
  if (typeof one !== 'string') return JSON.stringify(one)
  if (MOMENT.test(field)) return shortDateTime(one)
  if (WORDED.test(field)) return valueLabel(one, field)
  if (/^(subject|resource)_id$/.test(field)) return nameOf(one)
  return sourceOf(field)?.label(one) ?? (/(^|_)id$/.test(field) && one.length === 36 ? shortId(one) : one)
}

const text = computed(() => listed([value ?? []].flat().map(spelled)))
</script>

<template>
  <span v-if="!text" class="faint">–</span>
  <StatusTag v-else-if="field === 'enabled'" :status="value ? 'enabled' : 'disabled'" />
  <StatusTag v-else-if="TAGGED.test(field) && typeof value === 'string'" :status="value" :field />
  <span v-else :class="{ unbroken: text.length < 24 }" :title="/_id$|^tool$/.test(field) ? String(value) : undefined">{{ text }}</span>
</template>

<style scoped>
@media (min-width: 761px) {
  .unbroken {
    white-space: nowrap;
  }
}
</style>
