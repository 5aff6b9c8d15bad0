<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElButton, ElDialog } from 'element-plus'
import { computed } from 'vue'
import { addressOf } from '../../api/client'
import type { Schema } from '../../api/types'
import FieldList from '../../components/FieldList.vue'
import { fieldLabel, valueLabel } from '../../consoles/labels'
import { nameOf } from '../../consoles/names'
import { dateTime } from '../../wording/formats'
import { t } from '../wording'
import { tally } from './tally'

const { receipt } = defineProps<{ receipt: Schema<'Receipt'> }>()
defineEmits<{ close: [] }>()

const fields = computed(() => {
  const shown = {
    subject: `${valueLabel(receipt.subject)} ${receipt.subject_id ?? ''}`,
    ordered_by: receipt.ordered_by && nameOf(receipt.ordered_by),
    ended_at: receipt.ended_at && dateTime(receipt.ended_at),
    checkpoint: receipt.checkpoint,
    stopped_by: receipt.stopped_by,
    erased: tally(receipt.erased),
  }
  return Object.fromEntries(Object.entries(shown).flatMap(([name, value]) => (value ? [[fieldLabel(name), value]] : [])))
})
</script>

<template>
  <ElDialog :model-value="true" :title="t('receipt')" width="560" align-center append-to-body @close="$emit('close')">
    <FieldList :fields />
    <p class="faint">{{ t('backupsHint') }}</p>
    <ElButton tag="a" :href="addressOf(`/admin/erasures/${receipt.id}`)" :download="`erasure-${receipt.id}.json`" :icon="Download">
      {{ t('download') }}
    </ElButton>
  </ElDialog>
</template>
