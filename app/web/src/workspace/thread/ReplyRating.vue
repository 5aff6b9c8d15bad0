<script setup lang="ts">
import { ElFormItem, ElInput } from 'element-plus'
import { type FunctionalComponent, h, ref, watch } from 'vue'
import { api } from '../../api/client'
import type { Schema } from '../../api/types'
import FormDialog from '../../components/FormDialog.vue'
import IconButton from '../../components/IconButton.vue'
import { report } from '../../report'
import type { Message } from '../../transcript/message'
import { t } from '../wording'
import { useThread } from './liveThread'

const Thumb: FunctionalComponent = () =>
  h('svg', { viewBox: '0 0 16 16', fill: 'none', stroke: 'currentColor', 'stroke-linejoin': 'round' }, [
    h('path', { d: 'M4.5 7.5V14h-3V7.5zl3-6c1.5 0 2 1 2 2L9 6.5h4.5l1 1.5-1.5 5-1.5 1h-7' }),
  ])

const { message } = defineProps<{ message: Message }>()
const { id } = useThread()
const rating = ref(message.rating)
const comment = ref<string>()
watch(
  () => message.rating,
  (stored) => (rating.value = stored),
)

async function rate(given: Schema<'Feedback'>['rating']) {
  await api.put(`/threads/${id}/messages/${message.id}/feedback`, { rating: given, comment: comment.value })
  rating.value = given
}
</script>

<template>
  <IconButton
    :icon="Thumb"
    :label="t('good')"
    :aria-pressed="rating === 'up'"
    @click="rate(rating === 'up' ? 'none' : 'up').catch(report)"
  />
  <IconButton
    class="down"
    :icon="Thumb"
    :label="t('bad')"
    :aria-pressed="rating === 'down'"
    @click="rating === 'down' ? rate('none').catch(report) : (comment = '')"
  />
  <FormDialog
    v-if="comment !== undefined"
    :title="t('bad')"
    :action="t('send')"
    :submit="() => rate('down')"
    @close="comment = undefined"
  >
    <ElFormItem :label="t('whatWasWrong')"
      ><ElInput v-model="comment" type="textarea" :rows="3" maxlength="5000"
    /></ElFormItem>
  </FormDialog>
</template>

<style scoped>
.down {
  transform: scaleY(-1);
}
</style>
