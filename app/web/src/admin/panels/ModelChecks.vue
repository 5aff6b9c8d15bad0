<script setup lang="ts">
import type { Schema } from '../../api/types'
import { valueLabel } from '../../consoles/labels'
import StatusTag from '../../consoles/StatusTag.vue'
import { wording } from '../../wording/define'

defineProps<{ checks: Schema<'Check'>[] }>()
</script>

<template>
  <div role="status">
    <div v-for="check in checks" :key="check.subject" class="check">
      <span><StatusTag :status="check.status" /></span>
      <div>
        {{ valueLabel(check.subject, 'check') }}
        <p v-if="check.detail" class="faint verbatim">{{ wording(`error.${check.code}`) }} {{ check.detail }}</p>
      </div>
    </div>
  </div>
</template>

<style scoped>
.check {
  display: grid;
  grid-template-columns: 76px minmax(0, 1fr);
  gap: 8px;
  margin: 10px 0;
  font-size: 14px;
}
p {
  white-space: pre-line;
}
</style>
