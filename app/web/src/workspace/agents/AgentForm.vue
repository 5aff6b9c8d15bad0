<script setup lang="ts">
import {
  ElButton,
  ElForm,
  ElFormItem,
  ElInput,
  ElInputNumber,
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
import { may } from '../../auth/session'
import { confirmed } from '../../report'
import { language } from '../../wording/language'
import { t } from '../wording'
import AgentAudience from './AgentAudience.vue'
import SomeOrAll from './SomeOrAll.vue'

export type OwnAgent = Schema<'AgentChanges'> & { id: string }

const OTHER_MODELS = ['fast_model_id', 'premium_model_id'] as const
const LIMITS = ['max_turns_per_run', 'max_tokens_per_run', 'max_concurrent_runs'] as const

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
  fast_model_id: agent?.fast_model_id ?? undefined,
  premium_model_id: agent?.premium_model_id ?? undefined,
  max_turns_per_run: agent?.max_turns_per_run ?? null,
  max_tokens_per_run: agent?.max_tokens_per_run ?? null,
  max_concurrent_runs: agent?.max_concurrent_runs ?? null,
  tools: agent?.tools ?? [],
  skill_ids: agent?.skill_ids ?? [],
  knowledge_base_ids: agent?.knowledge_base_ids ?? [],
  mcp_server_ids: agent?.mcp_server_ids ?? [],
  visibility: agent?.visibility ?? 'private',
  user_ids: agent?.user_ids ?? [],
  department_ids: agent?.department_ids ?? [],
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
  const fields = {
    ...rest,
    starter_prompts: starters.split('\n').filter((line) => line.trim()),
    model_id: form.model_id ?? null,
    fast_model_id: form.fast_model_id ?? null,
    premium_model_id: form.premium_model_id ?? null,
    tools: narrowed(form.tools, agent?.tools),
    skill_ids: narrowed(form.skill_ids, agent?.skill_ids),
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
    <details>
      <summary class="faint">{{ t('modelsAndLimits') }}</summary>
      <div class="pair">
        <ElFormItem v-for="field in OTHER_MODELS" :key="field" :label="t(`agent.${field}`)">
          <ElSelect v-model="form[field]" :placeholder="t('automatic')" clearable>
            <ElOption v-for="{ id, name } in models.value" :key="id" :value="id" :label="name" />
          </ElSelect>
        </ElFormItem>
        <ElFormItem v-for="field in LIMITS" :key="field" :label="t(`agent.${field}`)">
          <ElInputNumber v-model="form[field]" :min="1" :max="1e9" :precision="0" :controls="false" align="left" />
        </ElFormItem>
      </div>
    </details>
    <div class="pair">
      <ElFormItem v-if="may('agent:share')" :label="t('visibility')">
        <ElRadioGroup v-model="form.visibility">
          <ElRadio value="private">{{ t('onlyMe') }}</ElRadio>
          <ElRadio value="chosen">{{ t('chosenPeople') }}</ElRadio>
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
    <div v-if="may('agent:share')" v-show="form.visibility === 'chosen'">
      <AgentAudience v-model:user-ids="form.user_ids" v-model:department-ids="form.department_ids" :agent-id="agent?.id" />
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
summary {
  margin-bottom: 18px;
}
</style>
