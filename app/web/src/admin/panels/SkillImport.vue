<script setup lang="ts">
import { ref } from 'vue'
import { request, withQuery } from '../../api/client'
import type { Schema } from '../../api/types'
import { formOf } from '../../api/upload'
import { may } from '../../auth/session'
import ReferencePicker from '../../consoles/ReferencePicker.vue'
import { itemsOf } from '../../consoles/references'
import { announce } from '../../report'
import { t } from '../wording'
import FileButton from './FileButton.vue'

const emit = defineEmits<{ changed: [] }>()
const departments = itemsOf('department')
const department = ref<string>()

async function take(...files: File[]) {
  const path = withQuery('/admin/skills', { department_id: department.value })
  announce(t('skillImported', await request<Schema<'SkillDetails'>>('post', path, formOf('files', ...files))))
  emit('changed')
}
</script>

<template>
  <div v-if="may('skill:write')" class="row wrap">
    <ReferencePicker v-model="department" class="shelf" :source="departments" :placeholder="t('forEveryone')" :aria-label="t('importFor')" />
    <FileButton :label="t('import')" multiple :take />
  </div>
</template>

<style scoped>
.shelf {
  width: 200px;
}
</style>
