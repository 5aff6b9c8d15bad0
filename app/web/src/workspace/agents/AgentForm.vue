<script setup lang="ts">
import {
  ElButton,
  ElForm,
  ElFormItem,
  ElInput,
  ElInputTag,
  ElOption,
  ElRadio,
  ElRadioGroup,
  ElSelect,
} from 'element-plus'
import { reactive } from 'vue'
import { useRouter } from 'vue-router'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import { may, me } from '../../auth/session'
import { confirmed } from '../../report'
import { language } from '../../wording/language'
import { t } from '../wording'
import SomeOrAll from './SomeOrAll.vue'

export type OwnAgent = Schema<'AgentChanges'> & { id: string }

const { agent } = defineProps<{ agent: OwnAgent | null }>()
const router = useRouter()
const form = reactive({
  name: agent?.name ?? '',
  icon: agent?.icon ?? '',
  description: agent?.description ?? '',
  system_prompt: agent?.system_prompt ?? '',
  starters: agent?.starter_prompts.join('\n') ?? '',
  tags: agent?.tags ?? [],
  model_id: agent?.model_id ?? undefined,
  tools: agent?.tools ?? [],
  skill_ids: agent?.skill_ids ?? [],
  knowledge_base_ids: agent?.knowledge_base_ids ?? [],
  mcp_server_ids: agent?.mcp_server_ids ?? [],
  visibility: agent?.visibility ?? 'private',
  status: agent?.status ?? 'published',
})
const models = useLoaded(() => api.all('/models'))
const skills = useLoaded(() => api.all('/skills'))
const bases = useLoaded(() => api.all('/knowledge-bases'))
const servers = useLoaded(() => api.all('/mcp-servers'))
const tools = useLoaded(() => api.all('/tools'))

/** None chosen means all, unless the agent was given an empty list on purpose. */
const narrowed = (chosen: string[], before?: string[] | null) => (chosen.length || before?.length === 0 ? chosen : null)

const save = useAction(async () => {
  const { starters, ...rest } = form
  const sharesAnew = form.visibility === 'chosen' && agent?.visibility !== 'chosen'
  const fields = {
    ...rest,
    starter_prompts: starters.split('\n').filter((line) => line.trim()),
    model_id: form.model_id ?? null,
    tools: narrowed(form.tools, agent?.tools),
    skill_ids: narrowed(form.skill_ids, agent?.skill_ids),
    department_ids: sharesAnew && me.value?.department_id ? [me.value.department_id] : undefined,
  }
  if (agent) await api.patch(`/agents/${agent.id}`, { ...fields, version: agent.version })
  else await api.post('/agents', fields)
  await router.push('/agents')
})

const remove = useAction(async ({ id, name }: OwnAgent) => {
  if (!(await confirmed(t('confirmRemove', { name })))) return
  await api.delete(`/agents/${id}`)
  await router.push('/agents')
})
</script>

<template>
  <ElForm label-position="top" @submit.prevent="save.run">
    <div class="pair">
      <ElFormItem :label="t('name')"><ElInput v-model="form.name" required /></ElFormItem>
      <ElFormItem :label="t('agentIcon')"><ElInput v-model="form.icon" maxlength="32" /></ElFormItem>
    </div>
    <ElFormItem :label="t('description')"><ElInput v-model="form.description" maxlength="1000" /></ElFormItem>
    <ElFormItem :label="t('instructions')">
      <ElInput
        v-model="form.system_prompt"
        type="textarea"
        :autosize="{ minRows: 5 }"
        :placeholder="t('instructionsHint')"
        required
      />
    </ElFormItem>
    <ElFormItem :label="t('starters')"
      ><ElInput v-model="form.starters" type="textarea" :autosize="{ minRows: 2 }"
    /></ElFormItem>
    <div class="pair">
      <ElFormItem :label="t('tags')"><ElInputTag v-model="form.tags" :max="20" /></ElFormItem>
      <ElFormItem :label="t('model')">
        <ElSelect v-model="form.model_id" :placeholder="t('automatic')" clearable>
          <ElOption v-for="{ id, name } in models.value" :key="id" :value="id" :label="name" />
        </ElSelect>
      </ElFormItem>
      <SomeOrAll
        v-model="form.tools"
        :label="t('tools')"
        :placeholder="t(agent?.tools?.length === 0 ? 'none' : 'all')"
        :options="tools.value?.map((tool) => ({ id: tool.name, name: language === 'zh' ? tool.title_zh : tool.title }))"
      />
      <SomeOrAll
        v-model="form.skill_ids"
        :label="t('skills')"
        :placeholder="t(agent?.skill_ids?.length === 0 ? 'none' : 'all')"
        :options="skills.value"
      />
      <SomeOrAll
        v-model="form.knowledge_base_ids"
        :label="t('knowledge')"
        :placeholder="t('none')"
        :options="bases.value"
      />
      <SomeOrAll
        v-model="form.mcp_server_ids"
        :label="t('services')"
        :placeholder="t('none')"
        :options="servers.value"
      />
    </div>
    <div class="pair">
      <ElFormItem v-if="may('agent:share')" :label="t('visibility')">
        <ElRadioGroup v-model="form.visibility">
          <ElRadio value="private">{{ t('onlyMe') }}</ElRadio>
          <ElRadio v-if="agent?.visibility === 'chosen'" value="chosen">{{ t('chosenPeople') }}</ElRadio>
          <ElRadio v-else-if="me?.department_id" value="chosen">{{ t('myDepartment') }}</ElRadio>
          <ElRadio value="everyone">{{ t('everyone') }}</ElRadio>
        </ElRadioGroup>
      </ElFormItem>
      <ElFormItem :label="t('state')">
        <ElRadioGroup v-model="form.status">
          <ElRadio v-for="status in ['published', 'draft', 'archived'] as const" :key="status" :value="status">{{
            t(`agent.${status}`)
          }}</ElRadio>
        </ElRadioGroup>
      </ElFormItem>
    </div>
    <div class="row">
      <ElButton type="primary" native-type="submit" :loading="save.busy.value">{{ t('save') }}</ElButton>
      <ElButton tag="a" href="#/agents">{{ t('cancel') }}</ElButton>
      <span class="grow" />
      <ElButton v-if="agent" text type="danger" @click="remove.run(agent)">{{ t('remove') }}</ElButton>
    </div>
  </ElForm>
</template>

<style scoped>
.pair {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(280px, 1fr));
  gap: 0 20px;
}
</style>
