<script setup lang="ts">
import { api } from '../../api/client'
import { may } from '../../auth/session'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'
import TestButton from './TestButton.vue'

const { item } = defineProps<{ item: Item }>()
const test = async () => t('synced', await api.post(`/admin/directories/${item.id}/sync`))
</script>

<template>
  <TestButton v-if="may('security:write')" :label="t('testAndSync')" :test />
</template>
