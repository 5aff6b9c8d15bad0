<script setup lang="ts">
import { ElAlert, ElButton, ElCheckbox, ElDialog, ElForm, ElFormItem, ElInput } from 'element-plus'
import { reactive, ref } from 'vue'
import { api } from '../api/client'
import type { Model } from '../api/types'
import { explain, t } from '../i18n'

const { model } = defineProps<{ model: Partial<Model> }>()
const emit = defineEmits<{ close: []; saved: [] }>()
const form = reactive({ enabled: true, ...model })
const failure = ref<unknown>()

async function save() {
  const fields = {
    protocol: 'openai',
    name: form.name?.trim() || form.model?.trim(),
    base_url: form.base_url?.trim(),
    model: form.model?.trim(),
    api_key: form.api_key?.trim() || null,
    context_window: Number(form.context_window) || null,
    enabled: form.enabled,
  }
  try {
    if (model.id) await api('PATCH', `/admin/models/${model.id}`, { ...fields, version: model.version })
    else await api('POST', '/admin/models', fields)
    emit('saved')
  } catch (error) {
    failure.value = error
  }
}
</script>

<template>
  <ElDialog :model-value="true" :title="t(model.id ? 'editModel' : 'addModel')" width="min(480px, 94vw)" @close="emit('close')">
    <ElForm label-position="top" @submit.prevent="save">
      <ElFormItem :label="t('baseUrl')">
        <ElInput v-model="form.base_url" placeholder="http://127.0.0.1:11434/v1" required />
      </ElFormItem>
      <ElFormItem :label="t('modelId')"><ElInput v-model="form.model" placeholder="qwen3:8b" required /></ElFormItem>
      <ElFormItem :label="t('name')"><ElInput v-model="form.name" :placeholder="form.model" /></ElFormItem>
      <ElFormItem :label="t('apiKey')">
        <ElInput v-model="form.api_key" type="password" autocomplete="new-password" />
      </ElFormItem>
      <ElFormItem :label="t('contextWindow')"><ElInput v-model="form.context_window" type="number" min="1" /></ElFormItem>
      <ElFormItem><ElCheckbox v-model="form.enabled" :label="t('enabled')" /></ElFormItem>
      <ElFormItem v-if="failure"><ElAlert type="error" :title="explain(failure)" :closable="false" /></ElFormItem>
      <ElButton type="primary" native-type="submit">{{ t('save') }}</ElButton>
      <ElButton @click="emit('close')">{{ t('cancel') }}</ElButton>
    </ElForm>
  </ElDialog>
</template>
