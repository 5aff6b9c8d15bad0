<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { addressOf, api } from '../../api/client'
import { useAction } from '../../api/loading'
import type { Schema } from '../../api/types'
import { may } from '../../auth/session'
import CellValue from '../../consoles/CellValue.vue'
import { t } from '../wording'

const { item } = defineProps<{ item: Schema<'SkillDetails'> }>()
const emit = defineEmits<{ changed: [item: Schema<'ListedSkill'>] }>()

const { run: toggle } = useAction(async () =>
  emit('changed', await api.patch(`/admin/skills/${item.id}`, { enabled: !item.enabled, version: item.version })),
)
</script>

<template>
  <div>
    <div class="row wrap">
      <span class="grow"><CellValue field="enabled" :value="item.enabled" /></span>
      <ElButton v-if="may('skill:write')" @click="toggle">{{ t(item.enabled ? 'disable' : 'enable') }}</ElButton>
      <ElButton tag="a" :href="addressOf(`/admin/skills/${item.id}/download`)" :icon="Download">{{ t('download') }}</ElButton>
    </div>
    <p>{{ item.description }}</p>
    <pre class="card verbatim">{{ item.body }}</pre>
    <p class="faint">{{ item.files.join(' · ') }}</p>
  </div>
</template>
