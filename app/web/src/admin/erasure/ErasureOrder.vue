<script setup lang="ts">
import { ElAlert, ElButton, ElCheckbox, ElForm, ElFormItem, ElInput } from 'element-plus'
import { computed, reactive, ref } from 'vue'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { fieldLabel, shortId } from '../../consoles/labels'
import { nameOf } from '../../consoles/names'
import { dateTime } from '../../wording/formats'
import { t } from '../wording'
import { tally } from './tally'

const { subject, id } = defineProps<{ subject: 'thread' | 'person' | 'memory'; id: string }>()
const emit = defineEmits<{ erased: [receipt: Schema<'Receipt'>] }>()

const preview = useLoaded<Schema<'Preview'> | null>(async () => {
  if (subject === 'thread') return api.get(`/admin/threads/${id}/erasure-preview`)
  return subject === 'person' ? api.get(`/admin/users/${id}/erasure-preview`) : null
})
const reason = ref('')
const derived = reactive({ forks: false, memories: false })
const confirmation = ref('')

const derivedOf = (kind: string) => preview.value?.derived.filter((one) => one.kind === kind) ?? []
const targets = computed(() => [
  ...(preview.value?.targets ?? []),
  ...(derived.forks ? derivedOf('thread') : []),
  ...(derived.memories ? derivedOf('memory') : []),
])
const obstacles = computed(() => preview.value?.obstacles.filter((one) => targets.value.some((target) => target.id === one.id)) ?? [])
const ready = computed(() => reason.value.trim() && confirmation.value.trim() === shortId(id) && !obstacles.value.length)

function order() {
  if (subject === 'thread') return api.post(`/admin/threads/${id}/erase`, { reason: reason.value, ...derived })
  if (subject === 'person') return api.post(`/admin/users/${id}/erase`, { reason: reason.value })
  return api.post(`/admin/memories/${id}/erase`, { reason: reason.value })
}
const { busy, run: erase } = useAction(async () => emit('erased', await order()))
</script>

<template>
  <WhenLoaded :loaded="preview">
    <ElForm label-position="top" @submit.prevent>
      <ElAlert type="warning" :title="t('irreversible')" :closable="false" show-icon>
        <template v-if="targets[0]">{{ t('willErase', { what: tally(targets), owner: nameOf(targets[0].owner_id) }) }}</template>
      </ElAlert>
      <ElAlert
        v-for="obstacle in obstacles.slice(0, 5)"
        :key="obstacle.id + obstacle.code"
        type="error"
        :title="obstacle.until ? t('retainedUntil', { id: shortId(obstacle.id), until: dateTime(obstacle.until) }) : t('onHold', { id: shortId(obstacle.id) })"
        :closable="false"
      />
      <ElFormItem v-if="subject === 'thread' && preview.value?.derived.length">
        <ElCheckbox v-if="derivedOf('thread').length" v-model="derived.forks" :label="t('alsoForks', { count: derivedOf('thread').length })" />
        <ElCheckbox v-if="derivedOf('memory').length" v-model="derived.memories" :label="t('alsoMemories', { count: derivedOf('memory').length })" />
      </ElFormItem>
      <ElFormItem :label="fieldLabel('reason')"><ElInput v-model="reason" maxlength="2000" :placeholder="t('reasonHint')" /></ElFormItem>
      <ElFormItem :label="t('typeToConfirm', { code: shortId(id) })"><ElInput v-model="confirmation" /></ElFormItem>
      <ElButton type="danger" :disabled="!ready" :loading="busy" @click="erase">{{ t('eraseForGood') }}</ElButton>
    </ElForm>
  </WhenLoaded>
</template>

<style scoped>
.el-alert {
  margin-bottom: 16px;
}
</style>
