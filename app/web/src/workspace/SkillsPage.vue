<script setup lang="ts">
import { Delete, Download, MagicStick, View } from '@element-plus/icons-vue'
import { ElButton, ElDialog, ElSwitch } from 'element-plus'
import { ref } from 'vue'
import { addressOf, api } from '../api/client'
import { useAction, useLoaded } from '../api/loading'
import type { Schema } from '../api/types'
import { formOf } from '../api/upload'
import { may } from '../auth/session'
import EmptyState from '../components/EmptyState.vue'
import FilePicker from '../components/FilePicker.vue'
import IconButton from '../components/IconButton.vue'
import PageFrame from '../components/PageFrame.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import MarkdownText from '../markdown/MarkdownText.vue'
import { confirmed } from '../report'
import { t } from './wording'

type Skill = Schema<'ListedSkill'>

const skills = useLoaded(() => api.all('/skills'))
const shown = ref<Schema<'SkillDetails'>>()

const add = useAction((files: File[]) => api.post('/skills', formOf('files', ...files)).then(skills.reload))
const show = useAction(async ({ id }: Skill) => (shown.value = await api.get(`/skills/${id}`)))
const toggle = useAction(({ id, enabled }: Skill) =>
  api.patch(`/skills/${id}`, { enabled: !enabled }).then(skills.reload),
)
const remove = useAction(async ({ id, name }: Skill) => {
  if (await confirmed(t('confirmRemove', { name }))) await api.delete(`/skills/${id}`).then(skills.reload)
})
</script>

<template>
  <PageFrame :title="t('skills')" :hint="t('skillsHint')">
    <template #actions>
      <FilePicker v-if="may('skill:create')" v-slot="{ pick }" accept=".zip,.md" @picked="add.run">
        <ElButton type="primary" :loading="add.busy.value" @click="pick">{{ t('importSkill') }}</ElButton>
      </FilePicker>
    </template>
    <WhenLoaded :loaded="skills">
      <template #default="{ value }">
        <ul class="ruled">
          <li v-for="skill in value" :key="skill.id" class="row">
            <div class="grow">
              <strong>{{ skill.name }}</strong> <span class="faint">{{ t(`scope.${skill.scope}`) }}</span>
              <div class="faint">{{ skill.description }}</div>
            </div>
            <template v-if="skill.scope === 'personal'">
              <ElSwitch :model-value="skill.enabled" :aria-label="t('enabled')" @change="toggle.run(skill)" />
              <IconButton :icon="Delete" :label="t('remove')" @click="remove.run(skill)" />
            </template>
            <IconButton :icon="View" :label="t('view')" @click="show.run(skill)" />
            <IconButton
              :icon="Download"
              :label="t('download')"
              :href="addressOf(`/skills/${skill.id}/download`)"
              download
            />
          </li>
        </ul>
      </template>
      <template #empty><EmptyState :icon="MagicStick" :title="t('noSkills')" /></template>
    </WhenLoaded>
    <ElDialog
      v-if="shown"
      :model-value="true"
      :title="shown.name"
      :width="720"
      append-to-body
      @close="shown = undefined"
    >
      <MarkdownText :text="shown.body" />
      <p class="faint">{{ shown.files.join(' · ') }}</p>
    </ElDialog>
  </PageFrame>
</template>
