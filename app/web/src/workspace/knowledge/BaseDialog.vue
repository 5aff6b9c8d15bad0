<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { reactive } from 'vue'
import { api } from '../../api/client'
import type { Schema } from '../../api/types'
import FormDialog from '../../components/FormDialog.vue'
import { t } from '../wording'

const { base } = defineProps<{ base?: Schema<'ShownBase'> }>()
const emit = defineEmits<{ saved: [id: string] }>()
const form = reactive({ name: base?.name ?? '', description: base?.description ?? '' })

async function submit() {
  const saved = await (base ? api.patch(`/knowledge-bases/${base.id}`, form) : api.post('/knowledge-bases', form))
  emit('saved', saved.id)
}
</script>

<template>
  <FormDialog :title="t(base ? 'edit' : 'newBase')" :submit>
    <ElFormItem :label="t('name')"><ElInput v-model="form.name" required /></ElFormItem>
    <ElFormItem :label="t('description')"><ElInput v-model="form.description" type="textarea" /></ElFormItem>
  </FormDialog>
</template>
