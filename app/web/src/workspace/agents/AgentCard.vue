<script setup lang="ts">
import { Edit } from '@element-plus/icons-vue'
import type { Schema } from '../../api/types'
import { may, me } from '../../auth/session'
import IconButton from '../../components/IconButton.vue'
import { t } from '../wording'
import AgentIcon from './AgentIcon.vue'

defineProps<{ agent: Schema<'ListedAgent'> }>()
</script>

<template>
  <li class="card tile">
    <div class="row">
      <AgentIcon :agent />
      <div class="grow">
        <RouterLink class="whole" :to="agent.status === 'archived' ? `/agents/${agent.id}` : `/?agent=${agent.id}`">{{
          agent.name
        }}</RouterLink>
        <div class="faint clipped">
          {{ [agent.status !== 'published' && t(`agent.${agent.status}`), ...agent.tags].filter(Boolean).join(' · ') }}
        </div>
      </div>
      <IconButton
        v-if="agent.owner_id === me?.id && may('agent:create')"
        :icon="Edit"
        :label="t('edit')"
        :href="`#/agents/${agent.id}`"
      />
    </div>
    <p class="faint">{{ agent.description }}</p>
  </li>
</template>

<style scoped>
.row {
  gap: 12px;
}
.icon-button {
  position: relative;
}
</style>
