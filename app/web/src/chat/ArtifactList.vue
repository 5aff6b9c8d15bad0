<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { BASE } from '../api/client'
import type { Artifact } from '../api/types'
import { t } from '../i18n'

defineProps<{ artifacts: Artifact[] }>()
</script>

<template>
  <section v-if="artifacts.length" :aria-label="t('artifacts')">
    <a v-for="artifact in artifacts" :key="artifact.id" :href="`${BASE}/artifacts/${artifact.id}/download`" download>
      <Download width="16" aria-hidden="true" />
      {{ artifact.name }}
      <span v-if="artifact.version > 1" class="faint">{{ t('version') }} {{ artifact.version }}</span>
    </a>
  </section>
</template>

<style scoped>
section {
  display: flex;
  flex-wrap: wrap;
  gap: 8px;
  overflow-y: auto;
  max-height: 120px;
  margin-bottom: 10px;
}
a {
  display: flex;
  gap: 6px;
  align-items: center;
  padding: 4px 12px;
  border: 1px solid var(--line);
  border-radius: 8px;
  font-size: 14px;
  text-decoration: none;
}
</style>
