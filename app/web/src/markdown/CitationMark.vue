<script setup lang="ts">
import { inject } from 'vue'
import { t } from '../wording'
import { OPEN_CITATION } from './citations'

defineProps<{ mark: string }>()
const open = inject(OPEN_CITATION, undefined)
</script>

<template>
  <button v-if="open" @click="open(mark)">{{ t('source') }}</button>
  <template v-else>[kb:{{ mark }}]</template>
</template>

<style scoped>
button {
  margin: 0 2px;
  padding: 0 7px;
  border: 0;
  border-radius: 10px;
  background: var(--accent-wash);
  color: var(--accent);
  font-size: 12px;
  vertical-align: 1px;
  cursor: pointer;
}
</style>
