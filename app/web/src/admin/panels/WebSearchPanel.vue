<script setup lang="ts">
import { api } from '../../api/client'
import { may } from '../../auth/session'
import type { Item } from '../configuration/kinds'
import { t } from '../wording'
import TestButton from './TestButton.vue'

defineProps<{ item: Item }>()
const test = async () => t('searchWorks', await api.post('/admin/web-search/test'))
</script>

<template>
  <TestButton v-if="item.url && may('tool:write')" :label="t('testSaved')" :test />
</template>
