<script setup lang="ts">
import { ElButton } from 'element-plus'
import { computed } from 'vue'
import { addressOf, api } from '../api/client'
import { useLoaded } from '../api/loading'
import SettingRow from './SettingRow.vue'
import { t } from './wording'

const retention = useLoaded(() => api.get('/me/retention'))
const hint = computed(() => {
  if (!retention.value) return undefined
  const { deleted_thread_days: deleted, idle_thread_days: idle } = retention.value
  return [
    deleted === null ? t('deletedKept') : t('deletedErased', { days: deleted }),
    idle && t('idleErased', { days: idle }),
  ]
    .filter(Boolean)
    .join(' ')
})
</script>

<template>
  <SettingRow :title="t('myData')" :hint>
    <ElButton tag="a" :href="addressOf('/me/export')" download>{{ t('exportData') }}</ElButton>
  </SettingRow>
</template>
