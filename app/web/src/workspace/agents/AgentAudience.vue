<script setup lang="ts">
import { ElButton, ElCheckbox, ElFormItem, ElInput, ElTag } from 'element-plus'
import { computed, reactive, ref } from 'vue'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import { me } from '../../auth/session'
import { t } from '../wording'

const { agentId } = defineProps<{ agentId?: string }>()
const userIds = defineModel<string[]>('userIds', { required: true })
const departmentIds = defineModel<string[]>('departmentIds', { required: true })
const typed = ref('')
const saved = useLoaded(async () => (agentId ? api.all(`/agents/${agentId}/colleagues`) : []))
const added = reactive<Schema<'Colleague'>[]>([])
const known = computed(() => new Map([...(saved.value ?? []), ...added].map((person) => [person.id, person])))
const people = computed(() => userIds.value.flatMap((id) => known.value.get(id) ?? []))

const withOrWithout = (ids: string[], id: string, wanted: unknown) => [
  ...ids.filter((other) => other !== id),
  ...(wanted ? [id] : []),
]

const add = useAction(async () => {
  if (!typed.value.trim()) return
  const person = await api.get('/agents/colleague', { username: typed.value.trim() })
  added.push(person)
  userIds.value = withOrWithout(userIds.value, person.id, true)
  typed.value = ''
})

function onKey(event: Event) {
  const { key, isComposing } = event as KeyboardEvent
  if (key !== 'Enter' || isComposing) return
  event.preventDefault() // it would save the whole form
  void add.run()
}
</script>

<template>
  <ElFormItem :label="t('shareWith')">
    <div class="row wrap">
      <ElInput v-model="typed" maxlength="200" @keydown="onKey" />
      <ElButton :loading="add.busy.value" @click="add.run">{{ t('add') }}</ElButton>
      <ElTag
        v-for="{ id, username, display_name } in people"
        :key="id"
        type="info"
        size="large"
        closable
        disable-transitions
        @close="userIds = withOrWithout(userIds, id, false)"
        >{{ display_name ? `${display_name} (${username})` : username }}</ElTag
      >
    </div>
  </ElFormItem>
  <ElFormItem v-if="me?.department_id">
    <ElCheckbox
      :model-value="departmentIds.includes(me.department_id)"
      :label="t('myDepartment')"
      @change="departmentIds = withOrWithout(departmentIds, me.department_id, $event)"
    />
  </ElFormItem>
</template>

<style scoped>
.el-input {
  width: 220px;
}
.el-tag {
  color: var(--ink);
}
</style>
