<script setup lang="ts">
import { CircleCheck, CircleClose, Clock, Warning } from '@element-plus/icons-vue'
import { type Component, computed } from 'vue'
import FieldList from '../components/FieldList.vue'
import { wording } from '../wording/define'
import FoldedStep from './FoldedStep.vue'
import { inPlainWords, type Message, type ToolCall } from './message'

const ICONS: Record<string, Component> = { ok: CircleCheck, error: CircleClose, unknown: Warning }

const { result } = defineProps<{ call: ToolCall; result?: Message }>()
const status = computed(() => result?.status ?? 'waiting')
</script>

<template>
  <FoldedStep
    :icon="ICONS[status] ?? Clock"
    :title="inPlainWords(call.name, call.arguments)"
    :warning="wording(`result.${status}`)"
  >
    <FieldList :fields="call.arguments" />
    <pre v-if="result?.text" class="verbatim">{{ result.text }}</pre>
  </FoldedStep>
</template>

<style scoped>
pre {
  margin-top: 8px;
  padding: 8px 10px;
  border-radius: var(--radius);
  background: var(--shelf);
}
</style>
