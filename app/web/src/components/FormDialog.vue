<script setup lang="ts">
import { ElAlert, ElButton, ElDialog, ElForm } from 'element-plus'
import { ref } from 'vue'
import { explain, t } from '../wording'

/** Open for as long as it is rendered. It closes once `submit` has succeeded, and shows why if that fails. */
const { submit, width = 480 } = defineProps<{
  title: string
  submit: () => Promise<unknown>
  action?: string
  width?: number
}>()
const emit = defineEmits<{ close: [] }>()
const busy = ref(false)
const failure = ref<unknown>()

async function attempt() {
  busy.value = true
  try {
    await submit()
    emit('close')
  } catch (error) {
    failure.value = error
  } finally {
    busy.value = false
  }
}
</script>

<template>
  <ElDialog
    :model-value="true"
    :title
    :width
    align-center
    append-to-body
    :close-on-click-modal="false"
    @close="emit('close')"
  >
    <ElForm label-position="top" @submit.prevent="attempt">
      <slot />
      <ElAlert v-if="failure" type="error" :title="explain(failure)" :closable="false" />
      <div class="row buttons">
        <ElButton @click="emit('close')">{{ t('cancel') }}</ElButton>
        <ElButton type="primary" native-type="submit" :loading="busy">{{ action ?? t('save') }}</ElButton>
      </div>
    </ElForm>
  </ElDialog>
</template>

<style scoped>
.buttons {
  justify-content: flex-end;
  margin-top: 16px;
}
</style>
